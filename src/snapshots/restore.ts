import { chmodSync, mkdirSync, readdirSync, rmdirSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { Failure, messageOf } from '../system/errors.ts';
import { readManifest } from './commits.ts';
import { git, joinZ, type Repository } from './git.ts';
import { operationInProgress } from './operation.ts';
import { lookAt, onDisk, parentsOf, type RawPath, shown } from './paths.ts';
import { differences, obstacles, overlooked, type Plan, planRestore } from './restore-plan.ts';
import { withScratchIndex } from './scratch-index.ts';
import { SYMLINK } from './status.ts';
import { type Snapshot, stagedCommit, withStore } from './store.ts';
import { save } from './take.ts';

export type Restored = {
  /** The snapshot of how things stood just before. */
  undo: Snapshot;
  written: string[];
  removed: string[];
  /** What was staged only makes sense on the same HEAD, and outside a merge. */
  index: 'restored' | 'unchanged' | 'head moved' | 'mid-operation';
};

/** Makes the files what they were in `target`, after a snapshot of everything that this replaces. HEAD stays. */
export function restoreSnapshot(repo: Repository, target: Snapshot): Promise<Restored> {
  return withStore(repo, async () => {
    const reason = `before restoring ${target.name}`;
    const manifest = await readManifest(repo, target);
    let saved = await save(repo, reason);
    const plan = planRestore(await differences(repo, saved.snapshot.ref, target.ref), manifest);
    const read = new Set(saved.found.written.map(({ path }) => path));
    const also = (await overlooked(repo, plan)).filter((path) => !read.has(path));
    if (also.length > 0) saved = await save(repo, reason, also);

    const skipped = saved.found.skipped.map(({ path }) => path);
    const blocked = obstacles(repo.top, plan, skipped);
    if (blocked.length > 0) {
      const list = blocked.map((path) => `  ${shown(path)}\n`).join('');
      throw new Failure(
        `Nothing was restored. These are in the way, and a snapshot cannot hold them (too large, ignored or another repository):\n${list}Move them elsewhere, then try again.`,
      );
    }

    const undo = saved.snapshot;
    const index = await restoreIndex(repo, undo, target);
    await carryOut(repo, target, plan, new Map(manifest.verbatim)).catch((error: unknown) => {
      throw new Failure(
        `The restore stopped partway: ${messageOf(error)}\nGo back with: overtime-ctl restore ${undo.name}`,
      );
    });
    return { undo, written: plan.write.map(({ path }) => shown(path)), removed: plan.remove.map(shown), index };
  });
}

async function restoreIndex(repo: Repository, current: Snapshot, target: Snapshot): Promise<Restored['index']> {
  if (current.head !== target.head) return 'head moved';
  if (current.conflicted || target.conflicted || operationInProgress(repo)) return 'mid-operation';
  const changes = await differences(repo, stagedCommit(current), stagedCommit(target));
  if (changes.length === 0) return 'unchanged';
  const lines = [
    ...changes.flatMap(({ path, from, to }) => (from && !to ? [`0 ${from.oid}\t${path}`] : [])),
    ...changes.flatMap(({ path, to }) => (to ? [`${to.mode} ${to.oid}\t${path}`] : [])),
  ];
  await git(repo, ['update-index', '-z', '--index-info'], joinZ(lines));
  return 'restored';
}

async function carryOut(repo: Repository, target: Snapshot, plan: Plan, verbatim: Map<RawPath, number>): Promise<void> {
  const { top } = repo;
  for (const path of plan.remove) rmSync(onDisk(top, path), { force: true });

  const own = plan.write.filter(({ path }) => verbatim.has(path));
  const blobs = await git(repo, ['cat-file', '--batch=%(objectsize)'], own.map(({ oid }) => `${oid}\n`).join(''));
  let offset = 0;
  for (const { path, mode } of own) {
    const start = blobs.indexOf('\n', offset) + 1;
    const end = start + Number(blobs.slice(offset, start));
    if (Number.isNaN(end)) throw new Error(`git has lost the contents of ${shown(path)}`);
    place(top, path, Buffer.from(blobs.slice(start, end), 'latin1'), mode === SYMLINK ? 'link' : verbatim.get(path));
    offset = end + 1;
  }

  // Committed files go through git, for its line endings and filters.
  const committed = plan.write.map(({ path }) => path).filter((path) => !verbatim.has(path));
  if (committed.length > 0) {
    await withScratchIndex(repo, async (scratch) => {
      await git(scratch, ['read-tree', target.ref]);
      await git(scratch, ['checkout-index', '--force', '-z', '--stdin'], joinZ(committed));
    });
  }

  const deepestFirst = [...new Set(plan.remove.flatMap(parentsOf))].sort().reverse();
  for (const folder of deepestFirst) if (isEmptyFolder(top, folder)) rmdirSync(onDisk(top, folder));
}

function place(top: string, path: RawPath, bytes: Buffer, kind: 'link' | number = 0o600): void {
  const file = onDisk(top, path);
  mkdirSync(onDisk(top, dirname(path)), { recursive: true });
  // Any folder here holds only empty folders by now.
  rmSync(file, { recursive: true, force: true });
  if (kind === 'link') symlinkSync(bytes, file);
  else {
    writeFileSync(file, bytes, { flag: 'wx', mode: kind });
    chmodSync(file, kind);
  }
}

/** A parent may have just become a link, which must not be followed. */
function isEmptyFolder(top: string, path: RawPath): boolean {
  const real = [...parentsOf(path), path].every((part) => lookAt(top, part)?.isDirectory());
  return real && readdirSync(onDisk(top, path)).length === 0;
}
