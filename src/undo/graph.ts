import { ask, emptyTree, git, type Repository } from '../git/git.ts';
import type { RawPath } from '../git/paths.ts';
import { type Entry, entry } from '../git/status.ts';
import { headIn, movedRefs, type Position } from './position.ts';

// Questions about commits and their trees.

export type TreeChange = { from?: Entry; to?: Entry };

/** The commits that a move made, newest first. What a remote has was fetched, since a run cannot push. */
export function commitsMade(
  repo: Repository,
  from: Position,
  to: Position,
  fetched = ['--remotes'],
): Promise<string[]> {
  const tips = movedRefs(from, to).flatMap((ref) => to.tips[ref] ?? []);
  return reachable(repo, tips, Object.values(from.tips), ['--not', ...fetched]);
}

/** The commits that lead to `tips` and not to `except`, newest first. Those that git has lost are passed over. */
export async function reachable(
  repo: Repository,
  tips: string[],
  except: string[],
  options: string[] = [],
): Promise<string[]> {
  if (tips.length === 0) return [];
  const lines = [...tips, ...except.map((sha) => `^${sha}`)].map((line) => `${line}\n`).join('');
  return (await git(repo, ['rev-list', '--ignore-missing', '--stdin', ...options], lines)).split('\n').slice(0, -1);
}

/** Where a ref's own work in a move began. For a new branch, that is where it forked. */
export async function startOf(
  repo: Repository,
  ref: string,
  from: Position,
  to: Position,
): Promise<string | undefined> {
  const [known, end] = [from.tips[ref], to.tips[ref]];
  if (known || !end) return known;
  const oldest = (await reachable(repo, [end], Object.values(from.tips), ['--first-parent', '--not', '--remotes'])).at(
    -1,
  );
  return oldest ? ask(repo, ['rev-parse', '--quiet', '--verify', `${oldest}^`]) : end;
}

export async function contains(repo: Repository, tip: string | undefined, sha: string | undefined): Promise<boolean> {
  if (!sha || sha === tip) return true;
  return !!tip && (await ask(repo, ['merge-base', '--is-ancestor', '--end-of-options', sha, tip])) !== undefined;
}

export async function hasCommit(repo: Repository, sha: string): Promise<boolean> {
  return (await ask(repo, ['cat-file', '-e', '--end-of-options', `${sha}^{commit}`])) !== undefined;
}

/** Whether `repo` is the repository in which `position` was read. */
export async function knows(repo: Repository, position: Position): Promise<boolean> {
  const tips = Object.values(position.tips);
  return !headIn(position) || (await reachable(repo, tips, [], ['--max-count=1'])).length > 0;
}

/** A missing commit stands for no files. */
export async function treeChanges(
  repo: Repository,
  from: string | undefined,
  to: string | undefined,
): Promise<Map<RawPath, TreeChange>> {
  if (from === to) return new Map();
  const ends = [from ?? (await emptyTree(repo)), to ?? (await emptyTree(repo))];
  return parseRaw(await git(repo, ['diff-tree', '-r', '-z', '--ignore-submodules=none', ...ends, '--']));
}

/** The output of `diff-tree` or `diff-index`, with `-z`. */
export function parseRaw(output: string): Map<RawPath, TreeChange> {
  const rows = output.matchAll(/:(\d+) (\d+) (\w+) (\w+) \w+\0([^\0]+)\0/g);
  return new Map(
    Array.from(rows, ([, fromMode, toMode, fromOid, toOid, path = '']) => [
      path,
      { from: entry(fromMode, fromOid), to: entry(toMode, toOid) },
    ]),
  );
}

export function sameEntry(a: Entry | undefined, b: Entry | undefined): boolean {
  return a?.oid === b?.oid && a?.mode === b?.mode;
}
