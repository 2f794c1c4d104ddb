import { readdirSync, readFileSync } from 'node:fs';
import type { Repository } from '../git/git.ts';
import { operationInProgress } from '../git/operation.ts';
import { isOwnFile } from '../git/own-files.ts';
import { childOf, lookAt, onDisk, type RawPath, shown } from '../git/paths.ts';
import { readStatus } from '../git/status.ts';
import { folderFilter } from '../snapshots/store/left-out.ts';
import { someOf } from '../system/text.ts';
import type { Worktree } from './register.ts';

/** What would be lost with the work tree, in words. Undefined if all of it is on a branch, a copy, or can be rebuilt. */
export async function unsavedIn(tree: Repository, { checkout, madeAt }: Worktree): Promise<string | undefined> {
  const [{ branch, changes, ignored }, operation] = await Promise.all([readStatus(tree), operationInProgress(tree)]);
  if (changes.length > 0) return `uncommitted work (${named(changes.map(({ path }) => path))})`;
  if (operation) return `an unfinished ${operation}`;
  if (!branch) return 'a detached HEAD';

  const isRebuilt = folderFilter(tree, new Set(ignored));
  const isOnlyHere = (path: RawPath): boolean => {
    const stats = lookAt(tree.top, path);
    if (!stats || isOwnFile(path)) return false;
    if (stats.isDirectory()) {
      const inside = (): RawPath[] => readdirSync(onDisk(tree.top, path), 'latin1');
      return !isRebuilt(path) && inside().some((name) => isOnlyHere(childOf(path, name)));
    }
    if (!stats.isFile() || Math.floor(stats.ctimeMs) <= madeAt) return false;
    const theirs = lookAt(checkout, path);
    const alike = theirs?.isFile() && theirs.size === stats.size;
    return !(alike && readFileSync(onDisk(checkout, path)).equals(readFileSync(onDisk(tree.top, path))));
  };
  const only = ignored.filter(isOnlyHere);
  return only.length > 0 ? `ignored files that exist nowhere else (${named(only)})` : undefined;
}

function named(paths: RawPath[]): string {
  return someOf(paths.map(shown), 3);
}
