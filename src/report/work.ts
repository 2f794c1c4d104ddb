import { existsSync } from 'node:fs';
import { type Leak, leaksIn } from '../checkpoint/leaks.ts';
import type { Repository } from '../git/git.ts';
import { type History, type Range, readHistory } from '../git/history.ts';
import { shown } from '../git/paths.ts';
import { readStatus, type Status } from '../git/status.ts';
import { checkoutOf } from '../jobs/branch.ts';
import type { StartedJob } from '../jobs/job.ts';
import { findSnapshot } from '../snapshots/store.ts';
import { Failure } from '../system/errors.ts';
import { contains, hasCommit, startOf } from '../undo/graph.ts';
import { changeOf, type FileMove, isPlainFile, isWork, type Move, netFiles } from '../undo/moves.ts';
import { isInGit } from '../undo/plan-git.ts';
import { DETACHED, headIn, movedRefs, shortName } from '../undo/position.ts';
import { knownMoves } from '../undo/record.ts';
import { projectOf } from '../undo/same-project.ts';
import { holdsCopy } from '../worktrees/merged.ts';
import { type Checkouts, checkouts } from './checkouts.ts';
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
  since?: 'unmoved' | 'built on' | 'elsewhere';
  /** The snapshot from before the run, unless it has been pruned. */
  before?: { name: string; head?: string };
  /** Files that git ignores, and that the job changed or removed. */
  ignored: Touched[];
  /** The other files that it changed and did not commit. Outside git, that is all of them. */
  outsideCommits: Touched[];
  /** The job's commits that add a secret, the checkpoint included. */
  leaks: Leak[];
  undone: boolean;
  /** The user's branch, while that holds the work of the job's own. */
  mergedInto?: string;
  /** The branch or commit that has the job's last commit, if its own branch does not. */
  strayedTo?: string;
  /** As of now, whoever made it. Like `since`, it is missing where the work tree was not looked at. */
  uncommitted?: { status: string; path: string }[];
};

/**
 * `end` is when the run last worked; there is none while it does. With the `night`'s checkouts, a task that has ended is
 * read from the user's repository alone, and its work tree is not looked at.
 */
export async function readWork(job: StartedJob, end: number | undefined, night?: Checkouts): Promise<Work> {
  const project = projectOf(job);
  const known = await knownMoves(job, project);
  const skipsTree = night && job.branch?.worktree && end !== undefined && !known.some(({ open }) => open);
  // A task's work tree is removed in the end, and its commits outlast it.
  const removed = !existsSync(project.top);
  const top = removed || skipsTree ? checkoutOf(job) : project.top;
  const { repository, tips } = night ?? checkouts();
  const repo = await repository({ ...project, top });
  const moves = known.filter(isWork);
  if (!repo && job.tree.git && moves.length === 0) throw new Failure('the project is no longer a git work tree.');
  const undone = known.at(-1)?.by === 'undo' && !known.at(-1)?.open;
  const newest = moves.findLast(({ commits }) => commits.length > 0)?.commits[0];
  // Once `git gc` has had the commits of an undone job, only the snapshots hold them.
  const collected = repo && undone && newest && !(await hasCommit(repo, newest));
  const [past, status] = await Promise.all([
    repo && readCommitted(repo, collected ? [] : moves, end === undefined),
    repo && !removed && !skipsTree ? readStatus(repo) : undefined,
  ]);
  const head = past?.head ?? (moves.some(({ by }) => by === 'attempt') && !collected ? undefined : status?.head);
  const attempts = moves.filter(({ by }) => by === 'attempt');
  const committed = new Set(past?.files.map(({ path }) => path));
  const ignored = netFiles(attempts).filter((file) => isPlainFile(file) && file.ignored && changeOf(file) !== 'added');
  const result = past?.count ? resultOf(job, attempts) : undefined;
  const merged =
    repo && result && (await isMerged(repo, await tips(repo), job, result.head, undone ? known.at(-1) : undefined));
  const touched = (file: FileMove): Touched => ({ path: shown(file.path), change: changeOf(file) });
  const [first] = moves;
  return {
    top,
    git: repo !== undefined,
    ...(past ?? { count: 0, commits: [], files: [], ranges: [], leaks: [] }),
    head,
    ...(!skipsTree && (repo && status ? await presentOf(repo, status, head) : { since: 'unmoved', uncommitted: [] })),
    before: first && findSnapshot(project, first.before) ? { name: first.before, head: headIn(first.from) } : undefined,
    ignored: ignored.map(touched).filter(({ path }) => !committed.has(path)),
    outsideCommits: leftOverFiles(attempts).map(touched),
    mergedInto: merged ? job.branch?.from : undefined,
    strayedTo: undone ? undefined : result?.strayedTo,
    undone,
  };
}

/** An undo of merged work adds a commit that reverts, and the work is gone only once that is merged too. */
async function isMerged(
  repo: Repository,
  tips: Map<string, string>,
  job: StartedJob,
  head: string,
  undo?: Move,
): Promise<boolean> {
  const { from, base } = job.branch ?? {};
  const into = from && tips.get(from);
  if (!into || !base || into === base) return false;
  const [revert] = undo?.commits ?? [];
  if (revert && (await contains(repo, into, revert))) return false;
  return (await contains(repo, into, head)) || holdsCopy(repo, into, base, head);
}

/** Where the job's commits end: on its own branch, unless the agent went on elsewhere. */
function resultOf({ branch }: StartedJob, attempts: Move[]): { head: string; strayedTo?: string } | undefined {
  const { to, commits = [] } = attempts.findLast((move) => move.commits.length > 0) ?? {};
  if (!branch || !to) return undefined;
  const own = `refs/heads/${branch.name}`;
  const ref = [to.branch, own, ...Object.keys(to.tips)].find((name) => commits.includes(to.tips[name] ?? ''));
  const head = ref && to.tips[ref];
  if (!head) return undefined;
  return head === to.tips[own] ? { head } : { head, strayedTo: ref === DETACHED ? head.slice(0, 12) : shortName(ref) };
}

type Committed = Omit<Work, 'top' | 'git' | 'before' | 'ignored' | 'outsideCommits' | 'undone'>;

async function readCommitted(repo: Repository, known: Move[], running: boolean): Promise<Committed> {
  const moves = await withEnds(repo, known, running);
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
  const theirCommits = new Set(attempts.flatMap(({ theirs = [] }) => theirs));
  const theirFiles = attempts.flatMap(({ theirs, unclaimed = [], disputed = [] }) =>
    theirs?.length ? unclaimed.filter((path) => !disputed.includes(path)).map(shown) : [],
  );
  const [history, leaks] = await Promise.all([
    readHistory(
      repo,
      commitsIn(attempts).filter((sha) => !theirCommits.has(sha)),
      ranges,
    ),
    leaksIn(repo, commitsIn(moves)),
  ]);
  return {
    ...history,
    files: history.files.filter(({ path }) => !theirFiles.includes(path)),
    ranges,
    base: headIn(attempts[0]?.from),
    head: headIn(attempts.at(-1)?.to),
    leaks,
  };
}

async function presentOf(
  repo: Repository,
  status: Status,
  head?: string,
): Promise<Pick<Work, 'since' | 'uncommitted'>> {
  const builtOn = await contains(repo, status.head, head);
  return {
    since: head === status.head ? 'unmoved' : builtOn ? 'built on' : 'elsewhere',
    uncommitted: status.changes.map(({ code, path }) => ({ status: code, path: shown(path) })),
  };
}
