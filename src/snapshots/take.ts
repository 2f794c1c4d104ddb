import { existsSync } from 'node:fs';
import { MINUTE } from '../system/clock.ts';
import { writeCommits } from './commits.ts';
import { excludeIn } from './exclude.ts';
import { locate, locateNested, type Repository } from './git.ts';
import { writePatch } from './patch.ts';
import { type RawPath, shown } from './paths.ts';
import { listed, type Uncommitted } from './repository.ts';
import { digest, type Scan, scan } from './scan.ts';
import { readStatus } from './status.ts';
import { listSnapshots, named, prune, type Snapshot, withStore } from './store.ts';

type Saved = { snapshot: Snapshot; found: Scan; all: Snapshot[] };

/** Saves the uncommitted work around `dir`, changing none of it. Undefined outside git. */
export async function takeSnapshot(
  dir: string,
  reason: string,
  env?: NodeJS.ProcessEnv,
): Promise<Snapshot | undefined> {
  const repo = await locate(dir, env);
  return repo && snapshotOf(repo, reason);
}

/** As `takeSnapshot`, with what `uncommitted` would list, which in a large tree is dear to ask twice. */
export async function takeSnapshotAndList(
  dir: string,
  reason: string,
): Promise<{ snapshot?: Snapshot; changes: Uncommitted[] }> {
  const repo = await locate(dir);
  if (!repo) return { changes: [] };
  const { snapshot, found } = await saveWithNested(repo, reason);
  return { snapshot, changes: listed(found) };
}

export async function snapshotOf(repo: Repository, reason: string): Promise<Snapshot> {
  return (await saveWithNested(repo, reason)).snapshot;
}

async function saveWithNested(repo: Repository, reason: string): Promise<Omit<Saved, 'all'>> {
  const { snapshot, found } = await withStore(repo, async () => {
    const saved = await save(repo, reason);
    // The work is safe by now; what cannot be pruned is tried again next time.
    await prune(repo, saved.all, Date.now()).catch(() => {});
    return saved;
  });
  for (const { path, why } of found.skipped) {
    // Listed as not stored either way, so a broken one need not fail the whole.
    if (why === 'another repository') await snapshotNested(repo, path, reason).catch(() => {});
  }
  return { snapshot, found };
}

/** For a caller that holds the store. Reuses the newest snapshot if nothing has changed since. */
export async function save(repo: Repository, reason: string, also: RawPath[] = []): Promise<Saved> {
  await excludeIn(repo);
  const [found, all] = await Promise.all([scan(repo, also), listSnapshots(repo)]);
  const skipped = found.skipped.map(({ path }) => shown(path));
  const staged = found.changes.filter(({ code }) => !/^[ ?]/.test(code)).map(({ path, staged }) => [path, staged]);
  const state = digest(found, [found.branch, found.conflicted, staged, skipped]);

  let [snapshot] = all;
  if (snapshot?.digest !== state) {
    const at = Date.now();
    snapshot = named(repo, freeName(at, all), {
      version: 1,
      serial: (snapshot?.serial ?? 0) + 1,
      at,
      reason,
      branch: found.branch && shown(found.branch),
      head: found.head,
      files: found.written.length + found.deleted.length,
      skipped,
      conflicted: found.conflicted,
      digest: state,
    });
    await writeCommits(repo, snapshot, found);
    all.unshift(snapshot);
  } else if (existsSync(snapshot.patch)) return { snapshot, found, all };
  await writePatch(repo, snapshot, found);
  return { snapshot, found, all };
}

/** A submodule or nested repository with uncommitted work gets a snapshot of its own. */
async function snapshotNested(outer: Repository, path: RawPath, reason: string): Promise<void> {
  const repo = await locateNested(outer, path);
  if (repo && (await readStatus(repo)).changes.length > 0) await snapshotOf(repo, reason);
}

/** The local time as `20270102-231500`, numbered if that is taken. */
function freeName(at: number, all: Snapshot[]): string {
  const local = new Date(at - new Date(at).getTimezoneOffset() * MINUTE).toISOString();
  const time = local.slice(0, 19).replace(/[-:]/g, '').replace('T', '-');
  const taken = new Set(all.map(({ name }) => name));
  let name = time;
  for (let number = 2; taken.has(name); number++) name = `${time}-${number}`;
  return name;
}
