import { createHash } from 'node:crypto';
import { readFileSync, readlinkSync, type Stats } from 'node:fs';
import { codeOf } from '../system/errors.ts';
import type { Repository } from './git.ts';
import { lookAt, onDisk, type RawPath } from './paths.ts';
import { type Change, type Entry, readStatus, type Status, SUBMODULE, SYMLINK } from './status.ts';

const MB = 1024 * 1024;
const FILE_LIMIT = 25 * MB;
const TOTAL_LIMIT = 200 * MB;

/** A file's own bytes, with no line-ending conversion or filter applied. */
type Content = Entry & { path: RawPath; bytes: Buffer; permissions: number };
type Skipped = { path: RawPath; why: 'too large' | 'unreadable' | 'another repository'; stamp?: string };

/** How the work tree differs from HEAD. */
export type Scan = Status & { written: Content[]; deleted: RawPath[]; skipped: Skipped[] };

/** Reads every file that git calls changed, and those in `also`, which git overlooks. */
export async function scan(repo: Repository, also: RawPath[] = []): Promise<Scan> {
  const status = await readStatus(repo);
  const result: Scan = { ...status, written: [], deleted: [], skipped: [] };
  const files: { change: Change; stats: Stats }[] = [];
  for (const change of byPath([...status.changes, ...also.map((path) => ({ code: '', path, diskMode: 'unknown' }))])) {
    const { path, committed, staged, diskMode } = change;
    const stats = diskMode === 'absent' ? undefined : unlessDenied(() => lookAt(repo.top, path));
    if (stats === 'denied') result.skipped.push({ path, why: 'unreadable' });
    else if (stats?.isFile() || stats?.isSymbolicLink()) files.push({ change, stats });
    else {
      const nested = stats !== undefined && [diskMode, staged?.mode].includes(SUBMODULE);
      if (nested) result.skipped.push({ path, why: 'another repository' });
      if (committed && !(nested && committed.mode === SUBMODULE)) result.deleted.push(path);
    }
  }

  // Smallest first, so that bulk never crowds out source files.
  let total = 0;
  for (const { change, stats } of files.sort((a, b) => a.stats.size - b.stats.size)) {
    const { path, committed } = change;
    const stamp = `${stats.size} ${stats.mtimeMs}`;
    total += stats.size;
    if (stats.size > FILE_LIMIT || total > TOTAL_LIMIT) {
      result.skipped.push({ path, why: 'too large', stamp });
      continue;
    }
    const file = unlessDenied(() => read(repo.top, change, stats));
    if (file === 'denied') result.skipped.push({ path, why: 'unreadable', stamp });
    else if (file.oid !== committed?.oid || file.mode !== committed.mode) result.written.push(file);
  }
  return result;
}

/** Equal for equal HEAD and contents, whatever is staged. `more` is mixed in. */
export function digest({ head, written, deleted }: Scan, more: unknown): string {
  const files = written.map(({ path, mode, oid }) => `${mode} ${oid} ${path}`);
  return createHash('sha256')
    .update(JSON.stringify([head, files.sort(), deleted.toSorted(), more]))
    .digest('hex');
}

/** After `git rm --cached`, a path is listed twice: as deleted, then as untracked. */
function byPath(changes: Change[]): Iterable<Change> {
  const merged = new Map<RawPath, Change>();
  for (const change of changes) merged.set(change.path, { ...merged.get(change.path), ...change });
  return merged.values();
}

function read(top: string, { path, diskMode, committed }: Change, stats: Stats): Content {
  const link = stats.isSymbolicLink();
  const bytes = link ? readlinkSync(onDisk(top, path), 'buffer') : readFileSync(onDisk(top, path));
  const ownMode = link ? SYMLINK : stats.mode & 0o100 ? '100755' : '100644';
  const oid = createHash(committed?.oid.length === 64 ? 'sha256' : 'sha1')
    .update(`blob ${bytes.length}\0`)
    .update(bytes)
    .digest('hex');
  // Git's view of the mode allows for file systems without an executable bit.
  const mode = !link && diskMode.startsWith('100') ? diskMode : ownMode;
  return { path, mode, oid, bytes, permissions: stats.mode & 0o777 };
}

/** One file that is locked away, or vanishes under a running build, must not cost the snapshot of the rest. */
function unlessDenied<T>(look: () => T): T | 'denied' {
  try {
    return look();
  } catch (error) {
    if (codeOf(error)) return 'denied';
    throw error;
  }
}
