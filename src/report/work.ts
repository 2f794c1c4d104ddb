import type { StartedJob } from '../jobs/job.ts';
import { locate } from '../snapshots/git.ts';
import { type History, headAt, isInHead, readHistory } from '../snapshots/history.ts';
import { shown } from '../snapshots/paths.ts';
import { readStatus } from '../snapshots/status.ts';
import { listSnapshots } from '../snapshots/store.ts';
import { Failure } from '../system/errors.ts';

/** What the run did to the repository. Its commits are those after `base`, up to `head`. */
export type Work = History & {
  top: string;
  base?: string;
  head?: string;
  /** Whether HEAD is still where the run left it, has been built on, or no longer holds the run's commits. */
  since: 'unmoved' | 'built on' | 'elsewhere';
  /** The snapshot from before the run, unless it has been pruned. */
  before?: { name: string; head?: string };
  /** As of now, whoever made it. */
  uncommitted: { status: string; path: string }[];
};

/** `end` is when the run last worked; there is none while it does. */
export async function readWork({ tree, run }: StartedJob, end: number | undefined): Promise<Work> {
  const repo = await locate(tree.top);
  if (repo?.top !== tree.top) throw new Failure('the project is no longer a git work tree.');
  const [status, snapshots] = await Promise.all([readStatus(repo), listSnapshots(repo)]);
  // A run that was killed could not record where it left HEAD.
  const recorded = tree.at === run.endedAt;
  const head = end === undefined ? status.head : recorded ? tree.head : await headAt(repo, end);
  const before = snapshots.find(({ name }) => name === run.snapshot);
  return {
    top: tree.top,
    base: run.base,
    head,
    since: head === status.head ? 'unmoved' : !head || (await isInHead(repo, head)) ? 'built on' : 'elsewhere',
    before: before && { name: before.name, head: before.head },
    ...(head && head !== run.base ? await readHistory(repo, run.base, head) : { count: 0, commits: [], files: [] }),
    uncommitted: status.changes.map(({ code, path }) => ({ status: code, path: shown(path) })),
  };
}
