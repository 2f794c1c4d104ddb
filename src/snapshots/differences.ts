import { readFileSync } from 'node:fs';
import { git, splitZ } from '../git/git.ts';
import { isUnder, lookAt, onDisk, parentsOf, type RawPath, raw } from '../git/paths.ts';
import { databaseOf } from './databases.ts';
import type { Project } from './project.ts';
import { handMadeRoot } from './store/hand-made.ts';
import { escaped, fromTree, type Item } from './store/names.ts';
import { readManifest } from './store/objects.ts';
import { isOwnGit } from './store/survey.ts';
import { attempt } from './store/walk.ts';
import { type Snapshot, storeOf } from './store.ts';

export { type Item, sameItem } from './store/names.ts';

export type Difference = {
  path: RawPath;
  from?: Item;
  to?: Item;
  /** By the project's repository, in either snapshot. */
  ignored: boolean;
  /** That of a nested repository or a submodule. */
  inGitFolder: boolean;
};

/**
 * What differs between two snapshots, by path. That leaves out what either did not store, the project's own git
 * folder, and linked work trees inside it while they exist: other sessions work in those. `toRestore` keeps what only
 * `a` did not store, as if it were absent there. `gitSettings` keeps the repository's configuration and hooks.
 */
export async function differences(
  project: Project,
  a: Snapshot,
  b: Snapshot,
  { toRestore = false, gitSettings = false } = {},
): Promise<Difference[]> {
  if (a.tree === b.tree) return [];
  const [output, ...manifests] = await Promise.all([
    git(storeOf(project), ['diff-tree', '-r', '-z', a.tree, b.tree, '--', 'files']),
    readManifest(project, a),
    readManifest(project, b),
  ]);
  const unseen = new Set(manifests.slice(toRestore ? 1 : 0).flatMap((manifest) => manifest.unseen));
  const ignored = new Set(manifests.flatMap((manifest) => manifest.ignored));
  const sides = new Map<RawPath, { from?: Item; to?: Item }>();
  const note = (side: 'from' | 'to', name: RawPath, mode = '', oid = ''): void => {
    if (mode === '000000') return;
    const { path, item } = fromTree(name, mode, oid);
    sides.set(path, { ...sides.get(path), [side]: item });
  };
  for (const [, fromMode, toMode, fromOid, toOid, name = ''] of output.matchAll(
    /:(\d+) (\d+) (\w+) (\w+) \w+\0files\/([^\0]+)\0/g,
  )) {
    note('from', name, fromMode, fromOid);
    note('to', name, toMode, toOid);
  }
  for (const folder of new Set([...sides.keys()].flatMap(parentsOf))) {
    if (isLinkedWorkTree(project.top, folder)) unseen.add(folder);
  }
  const skipped = new Set([...(toRestore ? [] : a.skipped), ...b.skipped].map(raw));
  const isSeen = (path: RawPath): boolean => {
    const built = handMadeRoot(path);
    const hidden = (part: RawPath): boolean => unseen.has(part) && (part !== built || skipped.has(part));
    return ![...parentsOf(path), path, databaseOf(path)].some(hidden);
  };
  const withSettings = gitSettings && [a, b].every(({ head, branch, migrated }) => (head || branch) && !migrated);
  return [...sides]
    .filter(([path]) => (!isOwnGit(path) || (withSettings && isGitSetting(path))) && isSeen(path))
    .map(([path, items]) => ({
      path,
      ...items,
      ignored: isUnder(path, ignored) || isGitSetting(path),
      inGitFolder: /(^|\/)\.git(\/|$)/.test(path) && !isGitSetting(path),
    }))
    .filter((one) => (!a.migrated || knew(one, one.from, one.to)) && (!b.migrated || knew(one, one.to, one.from)))
    .sort((x, y) => (x.path < y.path ? -1 : 1));
}

/** They count as files that git ignores. */
export function isGitSetting(path: RawPath): boolean {
  return /^\.git\/(config$|hooks\/)/.test(path);
}

/** What a snapshot holds, as the changes that would create it. */
export async function itemsIn(
  project: Project,
  { tree }: Snapshot,
  within: RawPath[] = [''],
): Promise<{ path: RawPath; to: Item }[]> {
  const roots = within.map((path) => `files/${escaped(path)}`);
  return splitZ(await git(storeOf(project), ['ls-tree', '-r', '-z', tree, '--', ...roots])).map((line) => {
    const [, mode = '', oid = '', name = ''] = /^(\d+) blob (\w+)\tfiles\/(.*)$/s.exec(line) ?? [];
    const { path, item } = fromTree(name, mode, oid);
    return { path, to: item };
  });
}

/** Format 1 knew no ignored files, no git folders, and of a committed file's permissions only the executable bit. */
function knew({ ignored, inGitFolder }: Difference, old: Item | undefined, other: Item | undefined): boolean {
  if (!old) return !ignored && !inGitFolder;
  if (old.kind !== other?.kind || old.oid !== other.oid) return true;
  return old.kind === 'file' && ((old.permissions ^ other.permissions) & 0o100) !== 0;
}

function isLinkedWorkTree(top: string, folder: RawPath): boolean {
  const link = `${folder}/.git`;
  let text = '';
  attempt(() => (text = lookAt(top, link)?.isFile() ? readFileSync(onDisk(top, link), 'utf8') : ''));
  // A submodule has such a file too, which leads to `.git/modules`.
  return /(?<!\/modules)\/worktrees\/[^/]+$/.test(text);
}
