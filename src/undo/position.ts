import * as v from 'valibot';
import { ask, git, type Repository } from '../git/git.ts';
import { operationInProgress } from '../git/operation.ts';
import { shown } from '../git/paths.ts';
import { readStatus } from '../git/status.ts';
import { stagedOf } from '../snapshots/staged.ts';

const text = v.string();

/** Where a repository stood. */
export const Position = v.object({
  /** The full name of the branch, or DETACHED. */
  branch: text,
  /** Local branches and tags, by full name. A branch with no commit yet is missing. */
  tips: v.record(text, text),
  /** Branches that other work trees had checked out. What happens to them is somebody else's doing. */
  elsewhere: v.array(text),
  /** Newest first. */
  stash: v.array(v.object({ sha: text, message: text })),
  /** How the index differed from HEAD. No entry means a staged deletion. */
  staged: v.array(v.object({ path: text, entry: v.optional(v.object({ mode: text, oid: text })) })),
  uncommitted: v.array(text),
  /** A merge or the like that was under way. */
  midway: v.optional(text),
});
export type Position = v.InferOutput<typeof Position>;

/** Stands among the tips, as a branch would, while no branch is checked out. */
export const DETACHED = 'HEAD';

export function headIn(position: Position | undefined): string | undefined {
  return position?.tips[position.branch];
}

export function shortName(ref: string): string {
  return ref.replace(/^refs\/(heads|tags)\//, '');
}

export async function readPosition(repo: Repository): Promise<Position> {
  const [status, refs, stash, operation] = await Promise.all([
    readStatus(repo),
    git(repo, ['for-each-ref', '--format=%(refname) %(objectname) %(worktreepath)', 'refs/heads', 'refs/tags']),
    readStash(repo),
    operationInProgress(repo),
  ]);
  const branch = status.branch ? `refs/heads/${shown(status.branch)}` : DETACHED;
  const rows = Array.from(shown(refs).matchAll(/^(refs\/\S+) (\w+) (.*)$/gm), ([, ref = '', sha = '', tree]) => {
    return { ref, sha, tree };
  });
  const tips = Object.fromEntries(rows.map(({ ref, sha }) => [ref, sha]));
  if (status.head) tips[branch] = status.head;
  return {
    branch,
    tips,
    elsewhere: rows.filter(({ ref, tree }) => tree && ref !== branch).map(({ ref }) => ref),
    stash,
    staged: stagedOf(status),
    uncommitted: status.changes.map(({ path }) => path),
    midway: operation ?? (status.conflicted ? 'conflict resolution' : undefined),
  };
}

export async function readStash(repo: Repository): Promise<Position['stash']> {
  const entries = await readReflog(repo, 'refs/stash');
  return entries.map(({ sha, message }) => ({ sha, message }));
}

/** Newest first, with times in seconds. Empty for a ref that is missing or keeps no log. */
export async function readReflog(
  repo: Repository,
  ref: string,
): Promise<{ sha: string; seconds: number; message: string }[]> {
  const format = ['--date=unix', '--format=%H %gd %gs', '--no-show-signature'];
  const log = await ask(repo, ['log', '--walk-reflogs', ...format, '--end-of-options', ref, '--']);
  return Array.from((log ?? '').matchAll(/^(\w+) \S*@\{(\d+)\} (.*)$/gm), ([, sha = '', seconds, message = '']) => {
    return { sha, seconds: Number(seconds), message };
  });
}

/** The branches and tags that lead elsewhere in `to` than in `from`. */
export function movedRefs(from: Position, to: Position): string[] {
  const foreign = new Set([...from.elsewhere, ...to.elsewhere]);
  const refs = Object.keys({ ...from.tips, ...to.tips });
  return refs.filter((ref) => from.tips[ref] !== to.tips[ref] && !foreign.has(ref));
}
