import { existsSync, rmSync } from 'node:fs';
import { basename, join } from 'node:path';
import * as v from 'valibot';
import { DAY, SECOND } from '../system/clock.ts';
import { parseIfValid } from '../system/json.ts';
import { withLock } from '../system/lock.ts';
import { ask, git, type Repository } from './git.ts';
import { PATCH_FOLDER } from './own-files.ts';
import { lookAt, parentsOf } from './paths.ts';

const KEEP = { atLeast: 10, atMost: 100, forMs: 14 * DAY };

/** The body of a snapshot commit's message. The refs are the record: `git clean -x` deletes the patches. */
const Summary = v.object({
  version: v.literal(1),
  /** Orders snapshots even when the clock is set back. */
  serial: v.number(),
  at: v.number(),
  reason: v.string(),
  branch: v.optional(v.string()),
  head: v.optional(v.string()),
  files: v.number(),
  skipped: v.array(v.string()),
  conflicted: v.boolean(),
  digest: v.string(),
});
export type Summary = v.InferOutput<typeof Summary>;

export type Snapshot = Summary & { name: string; ref: string; patch: string };

/** This work tree's snapshots, newest first. */
export async function listSnapshots(repo: Repository): Promise<Snapshot[]> {
  const lines = await ask(repo, ['for-each-ref', '--format=%(refname) %(contents:body)', refFolder(repo)]);
  const patches = patchFolder(repo);
  return [...(lines ?? '').matchAll(/(?<=^|\n)\S+\/([\d-]+) ([^\n]+)/g)]
    .flatMap(([, name = '', body]) => {
      const summary = parseIfValid(Summary, body);
      return summary ? [named(repo, name, summary, patches)] : [];
    })
    .sort((a, b) => b.serial - a.serial);
}

export function named(repo: Repository, name: string, summary: Summary, patches = patchFolder(repo)): Snapshot {
  return { name, ...summary, ref: `${refFolder(repo)}/${name}`, patch: join(patches, `${name}.patch`) };
}

export function statusFile({ patch }: Snapshot): string {
  return patch.replace(/\.patch$/, '.status.txt');
}

/** The commit that holds what was staged: the last parent, as in a stash. */
export function stagedCommit({ ref, head }: Snapshot): string {
  return `${ref}^${head ? 2 : 1}`;
}

/** One process at a time takes or restores a work tree's snapshots. */
export function withStore<T>(repo: Repository, work: () => Promise<T>): Promise<T> {
  return withLock(join(repo.gitDir, 'overtime-snapshots'), work);
}

/** Drops old snapshots from `all`, which is newest first, and those of work trees removed long ago. */
export async function prune(repo: Repository, all: Snapshot[], now: number): Promise<void> {
  const old = all.filter(({ at }, rank) => rank >= KEEP.atMost || (rank >= KEEP.atLeast && now - at > KEEP.forMs));
  if (old.length === 0) return;
  const refs = [...old.map(({ ref }) => ref), ...(await abandoned(repo, now))];
  await git(repo, ['update-ref', '--stdin'], Buffer.from(refs.map((ref) => `delete ${ref}\n`).join('')));
  for (const file of old.flatMap((snapshot) => [snapshot.patch, statusFile(snapshot)])) rmSync(file, { force: true });
}

async function abandoned(repo: Repository, now: number): Promise<string[]> {
  const lines = await ask(repo, [
    'for-each-ref',
    '--format=%(refname) %(committerdate:unix)',
    'refs/overtime/worktrees',
  ]);
  return [...(lines ?? '').matchAll(/^(refs\/overtime\/(worktrees\/[^/]+)\/\S+) (\d+)$/gm)]
    .filter(([, , folder = '', time]) => {
      return now - Number(time) * SECOND > KEEP.forMs && !existsSync(join(repo.commonDir, folder));
    })
    .map(([, ref = '']) => ref);
}

/** Shared refs, because `git gc` in one work tree does not see the private refs of another. */
function refFolder({ gitDir, commonDir }: Repository): string {
  return gitDir === commonDir ? 'refs/overtime/snapshots' : `refs/overtime/worktrees/${basename(gitDir)}`;
}

/** A cloned repository may bring a `.claude` that is a link to anywhere. */
function patchFolder({ top, gitDir }: Repository): string {
  const inProject = [...parentsOf(PATCH_FOLDER), PATCH_FOLDER].every(
    (path) => lookAt(top, path)?.isDirectory() ?? true,
  );
  return inProject ? join(top, PATCH_FOLDER) : join(gitDir, basename(PATCH_FOLDER));
}
