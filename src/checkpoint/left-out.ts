import { readFileSync } from 'node:fs';
import { extname } from 'node:path';
import { git, type Repository } from '../git/git.ts';
import { lookAt, onDisk, type RawPath } from '../git/paths.ts';
import { type Change, SUBMODULE } from '../git/status.ts';
import { hasSecretName } from '../secrets/files.ts';
import { findSecrets } from '../secrets/text.ts';
import { codeOf } from '../system/errors.ts';

const MB = 1024 * 1024;
const LARGEST_FILE = 10 * MB;
const MOST_NEW_BYTES = 20 * MB;

/** The changes that do not belong in a commit that nobody reviews: secrets, bulk and other repositories. */
export async function unfitToCommit(repo: Repository, changes: Change[]): Promise<Set<RawPath>> {
  const unfit = new Set<RawPath>();
  const sizes = new Map<Change, number>();
  for (const change of changes) {
    const { path, code, diskMode } = change;
    if (diskMode === 'absent') continue;
    const stats = lookAt(repo.top, path);
    if (code === '??' && diskMode === SUBMODULE) unfit.add(path);
    else if (!stats?.isFile()) continue;
    else if (stats.size > LARGEST_FILE || hasSecretName(path)) unfit.add(path);
    else sizes.set(change, stats.size);
  }
  for (const path of bulk([...sizes].filter(([{ committed }]) => !committed))) unfit.add(path);
  for (const change of sizes.keys()) {
    if (!unfit.has(change.path) && (await mayAddSecret(repo, change))) unfit.add(change.path);
  }
  return unfit;
}

/** Data comes in many files too. Those of one type under one folder go together, so that no data set is cut in half. */
function bulk(added: [Change, number][]): RawPath[] {
  const kinds = new Map<string, { paths: RawPath[]; bytes: number }>();
  let total = 0;
  for (const [{ path }, size] of added) {
    const key = `${path.slice(0, path.indexOf('/') + 1)}*${extname(path)}`;
    const kind = kinds.get(key) ?? { paths: [], bytes: 0 };
    kinds.set(key, kind);
    kind.paths.push(path);
    kind.bytes += size;
    total += size;
  }
  return [...kinds.values()]
    .sort((a, b) => b.bytes - a.bytes)
    .flatMap(({ paths, bytes }) => {
      if (total <= MOST_NEW_BYTES) return [];
      total -= bytes;
      return paths;
    });
}

/** What the last commit holds already, such as a test's key, is no reason to leave a file out. */
async function mayAddSecret(repo: Repository, { path, committed }: Change): Promise<boolean> {
  let text: string;
  try {
    text = readFileSync(onDisk(repo.top, path), 'latin1');
  } catch (error) {
    if (codeOf(error)) return true;
    throw error;
  }
  const secrets = Array.from(findSecrets(text)).filter(({ likely }) => likely);
  if (secrets.length === 0) return false;
  if (!committed || committed.mode === SUBMODULE) return true;
  const old = await git(repo, ['cat-file', 'blob', committed.oid]);
  return secrets.some(({ start, end }) => !old.includes(text.slice(start, end)));
}
