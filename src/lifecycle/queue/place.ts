import { asContender, contenders, predecessorOf, unmetNeed } from '../../jobs/contenders.ts';
import { nightAround, underCapsOf } from '../../jobs/decide/night.ts';
import { inTurn, isTask, sameLogin, type Task } from '../../jobs/decide/turn.ts';
import type { Job } from '../../jobs/job.ts';
import { Failure } from '../../system/errors.ts';
import { justEnded } from './night-caps.ts';

/** `night` is the one to stay in, unless another is under way. */
export type PlaceRequest = { first?: boolean; after?: string; here?: boolean; night?: string };

const MOST_TASKS = 250;

/** Gives a drafted task its time, its rank and its night. `ahead` is how many tasks go first. Changes nothing. */
export function placeInQueue(draft: Task, { first, night }: PlaceRequest, now: number): { job: Task; ahead: number } {
  const tasks = contenders()
    .filter(isTask)
    .filter((task) => sameLogin(task, draft));
  if (tasks.length >= MOST_TASKS) {
    throw new Failure(
      `The queue is full: it holds ${MOST_TASKS} tasks. Cancel some, or add this one when they have run.`,
    );
  }
  refuseHopelessWait(draft);
  const queued = tasks.filter(({ stopped }) => !stopped);
  const before = predecessorOf(draft);
  const times = queued.map(({ queue }) => queue.at);
  const withOthers = first && times.length > 0 ? [Math.min(...times)] : times;
  if (before?.job && !before.verdict) withOthers.push(before.job.dueAt);
  const at = draft.namedWhen || withOthers.length === 0 ? draft.dueAt : Math.max(now, ...withOthers);
  const rank = first ? frontRank(tasks) : Math.max(0, ...tasks.map(({ queue }) => queue.rank)) + 1;
  const ended = justEnded(draft, at);
  const joined = nightAround(at, queued) ?? night ?? nightAround(at, ended);
  const queue = { ...draft.queue, at, rank, night: joined ?? draft.id };
  // The reply shows the hold of the job ahead, which must stay true when this one takes over.
  const lid = [draft, ...queued, before?.verdict ? undefined : before?.job].some((each) => each?.terms.lid);
  const job = underCapsOf(
    [...ended, ...queued].filter((task) => task.queue.night === queue.night),
    { ...draft, dueAt: at, queue, terms: { ...draft.terms, lid } },
  );
  return { job, ahead: inTurn([...queued, asContender(job)], now).findIndex(({ id }) => id === job.id) };
}

export function frontRank(tasks: Job[]): number {
  return Math.min(0, ...tasks.map(({ queue }) => queue?.rank ?? 0)) - 1;
}

function refuseHopelessWait(task: Task): void {
  const unmet = unmetNeed(task);
  if (unmet) throw new Failure(`${unmet} Have that one finish first, or add the task without --after.`);
  const chain = [task.id];
  for (let before = predecessorOf(task); before?.job && !before.verdict; before = predecessorOf(before.job)) {
    const circular = chain.includes(before.id);
    chain.push(before.id);
    if (circular)
      throw new Failure(`--after goes in a circle: ${chain.slice(1).join(' waits for ')}. Cancel one of them.`);
  }
}
