import { existsSync } from 'node:fs';
import { type Leak, leaksIn } from '../checkpoint/leaks.ts';
import type { Repository } from '../git/git.ts';
import { type History, type Range, readHistory } from '../git/history.ts';
import { shown } from '../git/paths.ts';
import { readStatus } from '../git/status.ts';
import { checkoutOf } from '../jobs/branch.ts';
import type { StartedJob } from '../jobs/job.ts';
import { repositoryOf } from '../snapshots/project.ts';
import { findSnapshot } from '../snapshots/store.ts';
import { Failure } from '../system/errors.ts';
import { contains, hasCommit, startOf } from '../undo/graph.ts';
import { changeOf, type FileMove, isPlainFile, isWork, type Move, netFiles } from '../undo/moves.ts';
import { isInGit } from '../undo/plan-git.ts';
import { headIn, movedRefs } from '../undo/position.ts';
import { knownMoves } from '../undo/record.ts';
import { projectOf } from '../undo/same-project.ts';
import { commitsIn, withEnds } from './leaks.ts';
import { leftOverFiles } from './left-over.ts';

export type Touched = { path: string; change: 'added' | 'changed' | 'removed' };

/** What the job did to the project, without what the user did between its attempts or afterwards. */
export type Work = History & {
  top: string;
  git: boolean;
  /** The stretches of history that are the job's, oldest first. `base` begins the first, and `head` ends the last. */
  ranges: Range[];
  base?: string;
  head?: string;
  /** Whether HEAD is still where the run left it, has been built on, or no longer holds the run's commits. */
  since: 'unmoved' | 'built on' | 'elsewhere';
  /** The snapshot from before the run, unless it has been pruned. */
  before?: { name: string; head?: string };
  /** Files that git ignores, and that the job changed or removed. */
  ignored: Touched[];
  /** The other files that it changed and did not commit. Outside git, that is all of them. */
  outsideCommits: Touched[];
  /** The job's commits that add a secret, the checkpoint included. */
  leaks: Leak[];
  undone: boolean;
  /** The user's branch, once that holds the commits of the job's own. */
  mergedInto?: string;
  /** As of now, whoever made it. */
  uncommitted: { status: string; path: string }[];
};

/** `end` is when the run last worked; there is none while it does. */
export async function readWork(job: StartedJob, end: number | undefined): Promise<Work> {
  const project = projectOf(job);
  // A task's work tree is removed in the end, and its commits outlast it.
  const removed = !existsSync(project.top);
  const top = removed ? checkoutOf(job) : project.top;
  const [repo, known] = await Promise.all([repositoryOf({ ...project, top }), knownMoves(job, project)]);
  const moves = known.filter(isWork);
  if (!repo && job.tree.git && moves.length === 0) throw new Failure('the project is no longer a git work tree.');
  const undone = known.at(-1)?.by === 'undo' && !known.at(-1)?.open;
  const newest = moves.findLast(({ commits }) => commits.length > 0)?.commits[0];
  // Once `git gc` has had the commits of an undone job, only the snapshots hold them.
  const collected = repo && undone && newest && !(await hasCommit(repo, newest));
  const past = repo && (await readCommitted(repo, collected ? [] : moves, end === undefined));
  const attempts = moves.filter(({ by }) => by === 'attempt');
  const committed = new Set(past?.files.map(({ path }) => path));
  const ignored = netFiles(attempts).filter((file) => isPlainFile(file) && file.ignored && changeOf(file) !== 'added');
  const into = job.branch?.from;
  const merged = repo && into && past?.count ? await contains(repo, `refs/heads/${into}`, past.head) : false;
  const touched = (file: FileMove): Touched => ({ path: shown(file.path), change: changeOf(file) });
  const [first] = moves;
  return {
    top,
    git: repo !== undefined,
    ...(past ?? { count: 0, commits: [], files: [], ranges: [], since: 'unmoved', leaks: [], uncommitted: [] }),
    before: first && findSnapshot(project, first.before) ? { name: first.before, head: headIn(first.from) } : undefined,
    ...(removed && { since: 'unmoved', uncommitted: [] }),
    ignored: ignored.map(touched).filter(({ path }) => !committed.has(path)),
    outsideCommits: leftOverFiles(attempts).map(touched),
    mergedInto: merged ? into : undefined,
    undone,
  };
}

type Committed = Omit<Work, 'top' | 'git' | 'before' | 'ignored' | 'outsideCommits' | 'undone'>;

async function readCommitted(repo: Repository, known: Move[], running: boolean): Promise<Committed> {
  const [status, moves] = await Promise.all([readStatus(repo), withEnds(repo, known, running)]);
  const attempts = moves.filter(({ by }) => by === 'attempt').filter(isInGit);
  const ranges: Range[] = [];
  for (const { from, to, commits } of attempts) {
    for (const ref of movedRefs(from, to).filter((name) => !name.startsWith('refs/tags/'))) {
      const head = to.tips[ref];
      if (!head || !commits.includes(head) || ranges.some((range) => range.head === head)) continue;
      const base = await startOf(repo, ref, from, to);
      const continued = ranges.find((range) => range.head === base);
      if (continued) continued.head = head;
      else ranges.push({ base, head });
    }
  }
  const head = headIn(attempts.at(-1)?.to) ?? (attempts.length === 0 ? status.head : undefined);
  const [history, leaks, builtOn] = await Promise.all([
    readHistory(repo, commitsIn(attempts), ranges),
    leaksIn(repo, commitsIn(moves)),
    contains(repo, status.head, head),
  ]);
  return {
    ...history,
    ranges,
    base: headIn(attempts[0]?.from),
    head,
    since: head === status.head ? 'unmoved' : builtOn ? 'built on' : 'elsewhere',
    leaks,
    uncommitted: status.changes.map(({ code, path }) => ({ status: code, path: shown(path) })),
  };
}
