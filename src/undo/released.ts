import type { Repository } from '../git/git.ts';
import { headAt } from '../git/history.ts';
import { lookAt } from '../git/paths.ts';
import { readEvents } from '../jobs/events.ts';
import type { Job } from '../jobs/job.ts';
import { migrate } from '../snapshots/migrate.ts';
import { type Project, repositoryOf } from '../snapshots/project.ts';
import { stagedIn } from '../snapshots/staged.ts';
import { findSnapshot, type Snapshot } from '../snapshots/store.ts';
import { SECOND } from '../system/clock.ts';
import { filesBetween } from './close.ts';
import { commitsMade, treeChanges } from './graph.ts';
import type { Move } from './moves.ts';
import { DETACHED, headIn, type Position, readReflog } from './position.ts';

/**
 * The moves of the first `attempts` attempts of a job that release 0.1.1 ran, worked out from its record and events.
 * That release took no snapshot after the last attempt, so the last move is open.
 */
export async function releasedMoves(job: Job, project: Project, attempts: number): Promise<Move[]> {
  const { run, tree } = job;
  const repo = run && attempts > 0 && (await repositoryOf(project));
  if (!repo) return [];
  await migrate(repo);
  const events = readEvents(job.id);
  const first = run.snapshot ? findSnapshot(project, run.snapshot) : undefined;
  const moves: Move[] = [];
  const blank = { commits: [], files: [], open: false };

  let from = positionOn(first ? first.branch : tree.branch, run.base);
  let [at, before] = [run.startedAt, run.snapshot ?? ''];
  if (first) {
    const evening = await positionIn(project, first);
    const commits = await commitsMade(repo, evening, from, []);
    if (first.head === run.base) from = evening;
    else moves.push({ ...blank, by: 'checkpoint', at, before, from: evening, to: from, commits });
  }

  // Between two attempts it took a snapshot before the second, and after the first if that hit a limit.
  const starts = events.flatMap((event, index) => (event.type === 'run' ? [index] : [])).slice(0, attempts);
  const ends = starts.map((start) => events.slice(start).find(({ type }) => type === 'run-end')?.at);
  for (const [number, start] of starts.slice(1).entries()) {
    const between = events.slice(starts[number], start).flatMap((event) => {
      return (event.type === 'snapshot' && findSnapshot(project, event.name)) || [];
    });
    const [after, next, end, resumed] = [between[0], between.at(-1), ends[number], events[start]?.at];
    if (!first || !after || !next || !end || !resumed) continue;
    const head = after.head && (await headAt(repo, end, after.head));
    const ended = head === after.head ? await positionIn(project, after) : positionOn(after.branch, head);
    const byUser = await treeChanges(repo, head, after.head);
    const files = (await filesBetween(project, before, after)).filter(({ path }) => {
      const written = lookAt(project.top, path)?.mtimeMs ?? 0;
      return !byUser.has(path) && !(written > end && written < resumed);
    });
    const [began, to] = await withBothBranches(repo, from, ended, at, end);
    const commits = await commitsMade(repo, began, to, []);
    moves.push({ ...blank, by: 'attempt', at, before, after: after.name, from: began, to, commits, files });
    [from, at, before] = [await positionIn(project, next), resumed, next.name];
  }

  const until = ends.at(-1) ?? run.endedAt ?? (job.phase.state === 'waiting' ? job.dueAt : job.phase.seenAt);
  // A run that was killed could not record where it left HEAD.
  const recorded = tree.at >= until && tree.at - until < 60 * SECOND;
  const ended = positionOn(tree.branch, recorded ? tree.head : await headAt(repo, until, 'HEAD'));
  const [began, to] = await withBothBranches(repo, from, ended, at, until);
  return [...moves, { ...blank, by: 'attempt', at, before, from: began, to, open: true, until }];
}

function positionOn(name: string | undefined, head: string | undefined): Position {
  const branch = name ? `refs/heads/${name}` : DETACHED;
  return { branch, tips: head ? { [branch]: head } : {}, elsewhere: [], stash: [], staged: [], uncommitted: [] };
}

async function positionIn(project: Project, snapshot: Snapshot): Promise<Position> {
  return { ...positionOn(snapshot.branch, snapshot.head), staged: await stagedIn(project, snapshot) };
}

/** Only the checked-out branch was recorded. Where an attempt switched, git's log says where the other one stood. */
async function withBothBranches(
  repo: Repository,
  from: Position,
  to: Position,
  start: number,
  end: number,
): Promise<[Position, Position]> {
  if (from.branch === to.branch) return [from, to];
  const adding = async (position: Position, other: Position, at: number): Promise<Position> => {
    const known = headIn(other);
    if (other.branch === DETACHED || !known) return position;
    const log = await readReflog(repo, other.branch);
    const logged = log.find(({ seconds }) => seconds * SECOND <= at)?.sha;
    const isWhole = log.at(-1)?.message.startsWith('branch: Created');
    const tip = logged ?? (isWhole ? undefined : await headAt(repo, at, known));
    return tip ? { ...position, tips: { ...position.tips, [other.branch]: tip } } : position;
  };
  return [await adding(from, to, start - SECOND), await adding(to, from, end)];
}
