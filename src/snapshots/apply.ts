import { chmodSync, mkdirSync, readdirSync, renameSync, rmdirSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { isUnder, lookAt, onDisk, parentsOf, type RawPath, shown } from '../git/paths.ts';
import { Failure } from '../system/errors.ts';
import type { Project } from './project.ts';
import type { Item } from './store/names.ts';
import { readBlobs } from './store/objects.ts';
import { LARGEST_FILE } from './store/survey.ts';
import { storeOf } from './store.ts';

/** What a path is to become. Without `to`, it is removed. */
export type Edit = { path: RawPath; to?: Item };

/**
 * Writes and removes entries below `top`, following no link. A folder is removed only once it is empty. The caller
 * takes a snapshot first.
 */
export async function applyChanges(project: Project, edits: Edit[], top: string = project.top): Promise<void> {
  refuseObstacles({ ...project, top }, edits);
  const inOrder = edits.toSorted((a, b) => (a.path < b.path ? -1 : 1));
  const files = inOrder.flatMap(({ path, to }) => (to && to.kind !== 'folder' ? [{ path, ...to }] : []));
  const blobs = readBlobs(storeOf(project), files);
  // Before anything changes, since this fails if the store lacks a file.
  let next = await blobs.next();

  mkdirSync(top, { recursive: true });
  const modes = unlockFolders(top, inOrder);
  try {
    for (const { path, to } of inOrder.toReversed()) clear(top, path, to);
    for (const { path, to } of inOrder) {
      if (to?.kind !== 'folder') continue;
      mkdirSync(onDisk(top, path), { recursive: true });
      modes.set(path, to.permissions);
    }
    for (; !next.done; next = await blobs.next()) place(top, ...next.value);
  } finally {
    for (const [path, mode] of [...modes].sort(([a], [b]) => (a < b ? 1 : -1)))
      if (isRealFolder(top, path)) chmodSync(onDisk(top, path), mode);
  }
}

/** What the edits would destroy without naming it, or that no snapshot can hold. */
export function obstacles({ top }: Project, edits: Edit[]): RawPath[] {
  const named = new Map(edits.map(({ path, to }) => [path, to]));
  const holdsOnlyNamed = (folder: RawPath): boolean =>
    readdirSync(onDisk(top, folder), 'latin1').every((name) => {
      const path = `${folder}/${name}`;
      return lookAt(top, path)?.isDirectory() ? holdsOnlyNamed(path) : named.has(path);
    });
  const found = edits.flatMap(({ path, to }) => {
    const parent = parentsOf(path).find((one) => lookAt(top, one)?.isDirectory() === false);
    if (parent) return !to || (named.has(parent) && (named.get(parent)?.kind ?? 'folder') === 'folder') ? [] : [parent];
    const stats = lookAt(top, path);
    if (!stats?.isDirectory()) return (stats?.size ?? 0) > LARGEST_FILE ? [path] : [];
    return to && to.kind !== 'folder' && !holdsOnlyNamed(path) ? [path] : [];
  });
  return [...new Set(found)];
}

/** `unsaved` is what the snapshot just taken had to leave out. */
export function refuseObstacles(project: Project, edits: Edit[], unsaved: RawPath[] = []): void {
  const roots = new Set(unsaved);
  const lost = edits.map(({ path }) => path).filter((path) => isUnder(path, roots));
  const list = [...new Set([...obstacles(project, edits), ...lost])].map((path) => `  ${shown(path)}\n`);
  if (list.length === 0) return;
  throw new Failure(
    `Nothing was changed. These are in the way, and no snapshot holds them:\n${list.join('')}Move them elsewhere, then try again.`,
  );
}

/** Makes read-only folders on the way writable, and returns the permissions that they had. */
function unlockFolders(top: string, edits: Edit[]): Map<RawPath, number> {
  const modes = new Map<RawPath, number>();
  for (const path of new Set(edits.flatMap((edit) => parentsOf(edit.path)))) {
    const mode = lookAt(top, path)?.mode ?? 0o700;
    if ((mode & 0o700) === 0o700 || !isRealFolder(top, path)) continue;
    modes.set(path, mode & 0o7777);
    chmodSync(onDisk(top, path), mode | 0o700);
  }
  return modes;
}

/** Removes what lies at `path`, unless `to` can take its place in one step. */
function clear(top: string, path: RawPath, to: Item | undefined): void {
  const stats = isRealFolder(top, dirname(path)) ? lookAt(top, path) : undefined;
  const file = onDisk(top, path);
  if (!stats) return;
  if (!stats.isDirectory()) {
    if (!to || to.kind === 'folder') rmSync(file);
  } else if (!to) {
    if (readdirSync(file).length === 0) rmdirSync(file);
  } else if (to.kind !== 'folder') {
    // It holds only empty folders by now.
    rmSync(file, { recursive: true });
  }
}

function place(top: string, { path, kind, permissions }: Item & { path: RawPath }, bytes: Buffer): void {
  mkdirSync(onDisk(top, dirname(path)), { recursive: true });
  const draft = onDisk(top, `${dirname(path)}/.overtime-${process.pid}.tmp`);
  try {
    if (kind === 'link') symlinkSync(bytes, draft);
    else {
      writeFileSync(draft, bytes, { flag: 'wx', mode: 0o600 });
      chmodSync(draft, permissions);
    }
    renameSync(draft, onDisk(top, path));
  } catch (error) {
    rmSync(draft, { force: true });
    throw error;
  }
}

/** A parent may be a link, which must not be followed. */
function isRealFolder(top: string, path: RawPath): boolean {
  return [...parentsOf(path), path].every((part) => lookAt(top, part)?.isDirectory());
}
