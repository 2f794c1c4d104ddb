import { MINUTE } from '../../system/clock.ts';
import { isWithin } from '../../system/paths.ts';
import { awaitsWorktree } from '../branch.ts';
import type { Job } from '../job.ts';

export type Task = Job & { queue: NonNullable<Job['queue']> };

/** A live job. A `stopped` task waits for `start`, and one that `follows` a live job waits for its end. */
export type Contender = Job & { stopped?: boolean; follows?: string };

/** Jobs that wait for the same reset may be due a moment apart. */
const TOGETHER = MINUTE;

export function isTask<T extends Job>(job: T): job is T & Task {
  return job.queue !== undefined;
}

export function sameLogin({ setup: a }: Job, { setup: b }: Job): boolean {
  return a.configDir === b.configDir && a.billing === b.billing;
}

/** The job that this one must wait for. A login runs one task at a time, and its sessions go ahead of the next. */
export function aheadOf(job: Contender, live: Contender[], now: number): Job | undefined {
  if (!isTask(job)) return live.find((other) => isTask(other) && isRunning(other) && sameLogin(job, other));
  const task = taskAhead(job, live, now);
  if (task || job.dueAt > now) return task;
  return live.find((other) => !isTask(other) && sameLogin(job, other) && isUnderWay(other, now));
}

/** Jobs in one work tree run one at a time, and sessions that are due together in the order they were scheduled. */
export function rivalOf(job: Job, live: Job[], now: number): Job | undefined {
  if (awaitsWorktree(job)) return undefined;
  const here = live.filter((other) => other.id !== job.id && other.tree.top === job.tree.top && !awaitsWorktree(other));
  // A job with no named time stands by while the user works, which one with a time must not wait for.
  const goesFirst = (other: Job): boolean =>
    !isTask(job) &&
    !isTask(other) &&
    other.createdAt < job.createdAt &&
    isUnderWay(other, now, 0) &&
    (other.namedWhen || !job.namedWhen || other.phase.state === 'waiting');
  const atWork = live.filter((other) => other.id !== job.id && isRunning(other) && !awaitsWorktree(other));
  return atWork.find((other) => shareFolder(job, other)) ?? here.find(goesFirst);
}

/** Whether both can write to one folder, so that an undo of one could not tell their work apart. */
export function shareFolder(a: Job, b: Job): boolean {
  const reaches = ({ setup }: Job, other: Job): boolean =>
    setup.addedDirs.some((added) =>
      [other.tree.top, ...other.setup.addedDirs].some((folder) => isWithin(added, folder) || isWithin(folder, added)),
    );
  return a.tree.top === b.tree.top || reaches(a, b) || reaches(b, a);
}

/** Whether the task needs a timer of its own. One scheduler's job cannot arm another's, which has other rights. */
export function needsTimer(task: Contender & Task, live: Contender[], now: number): boolean {
  const alike = live.filter(({ scheduler, stopped }) => stopped || scheduler === task.scheduler);
  return !task.stopped && !taskAhead(task, alike, now);
}

/** The order in which they would run. */
export function inTurn<T extends Contender>(live: T[], now: number): T[] {
  const left = live.toSorted((a, b) => compare(a, b, now));
  const order: T[] = [];
  while (left.length > 0) {
    const next = left.findIndex(({ follows }) => !follows || order.some(({ id }) => id === follows));
    order.push(...left.splice(Math.max(next, 0), 1));
  }
  return order;
}

/** Whether the job is at work, or about to be. One that has lost its timer must not hold up the others for ever. */
function isUnderWay(job: Job, now: number, within = TOGETHER): boolean {
  const { dueAt, phase, terms } = job;
  if (isRunning(job)) return true;
  return dueAt <= now + within && now - Math.max(dueAt, phase.state === 'waiting' ? 0 : phase.seenAt) <= terms.catchUp;
}

function taskAhead(task: Contender & Task, live: Contender[], now: number): Job | undefined {
  if (task.follows) return live.find(({ id }) => id === task.follows);
  const contends = (other: Contender): boolean =>
    isTask(other) && !other.stopped && !other.follows && other.arming !== 'checking' && sameLogin(task, other);
  return live.find((other) => contends(other) && other.id !== task.id && compare(other, task, now) < 0);
}

/** A task that has begun keeps its turn through a limit. Whatever is due by now counts as due together. */
function compare(a: Contender, b: Contender, now: number): number {
  const stage = (job: Contender): number => (isRunning(job) ? 0 : job.stopped ? 3 : job.queue && job.run ? 1 : 2);
  const due = (job: Job): number => Math.max(job.queue?.at ?? job.dueAt, now);
  return (
    stage(a) - stage(b) ||
    due(a) - due(b) ||
    Number(isTask(a)) - Number(isTask(b)) ||
    (a.queue?.rank ?? a.createdAt) - (b.queue?.rank ?? b.createdAt) ||
    (a.id < b.id ? -1 : 1)
  );
}

function isRunning({ phase }: Job): boolean {
  return phase.state === 'running';
}
