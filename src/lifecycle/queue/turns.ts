import { existsSync, rmSync } from 'node:fs';
import { announce } from '../../jobs/announce.ts';
import { asContender, contenders } from '../../jobs/contenders.ts';
import { aheadOf, type Contender, isTask, needsTimer } from '../../jobs/decide/turn.ts';
import type { Job } from '../../jobs/job.ts';
import { isParked } from '../../jobs/parking.ts';
import { hasEnded, liveJobs, readJob, saveJob } from '../../jobs/store.ts';
import { schedulerNamed } from '../../schedulers/choose.ts';
import { looksArmed } from '../../schedulers/health.ts';
import { timerOf } from '../../schedulers/timer.ts';
import { jobDir, jobFile, stateFile } from '../../state/paths.ts';
import { MINUTE, SECOND } from '../../system/clock.ts';
import { Failure, messageOf } from '../../system/errors.ts';
import { changedAt, writeAtomic } from '../../system/files.ts';
import { readHold } from '../../system/keep-awake.ts';
import { withLock } from '../../system/lock.ts';
import { count } from '../../system/text.ts';
import { waitFor } from '../../system/wait.ts';

// Only the first task of a queue has a timer and holds the machine awake. The others are parked: their step leaves a
// mark, and job.sh removes all but their record and secrets. A job arms the next before it gives up its own timer, so
// after a crash at any moment some timer still starts a step that sees to the queue.
//
// A step that is parked takes the lock no more, since whoever holds it may be waiting for that step to go.

/** A job that waits with a timer is started when its turn comes. This is for when that was lost. */
const LOOK_AGAIN = 10 * MINUTE;
/** How long job.sh may still be at work after it has removed a job's setup. */
const PARKING = 10 * SECOND;

export function withQueueLock<T>(work: () => T | Promise<T>): Promise<T> {
  return withLock(stateFile('queue'), work);
}

/** For a step, which has no user to give up for. Nothing is done once its job is parked. */
async function unlessParked<T>(id: string, work: () => Promise<T>): Promise<T | undefined> {
  let entered = false;
  const enter = (): Promise<T> | undefined => {
    entered = true;
    return isParked(id) ? undefined : work();
  };
  while (!isParked(id)) {
    try {
      return await withLock(stateFile('queue'), enter, SECOND);
    } catch (error) {
      if (entered || !(error instanceof Failure)) throw error;
    }
  }
  return undefined;
}

/** For a job's own step. Returns when to look again, or nothing if its turn has come meanwhile. */
export function waitInLine(job: Job): Promise<number | undefined> {
  return unlessParked(job.id, async () => {
    const now = Date.now();
    const self = asContender(job);
    const live = contenders().map((other) => (other.id === job.id ? self : other));
    const ahead = aheadOf(self, live, now);
    if (!ahead) return undefined;
    const parks = isTask(self) && !needsTimer(self, live, now);
    const why = parks && !self.follows ? 'other tasks go first' : `job ${ahead.id} goes first`;
    saveJob({ ...job, phase: { state: 'queued', why, seenAt: now + LOOK_AGAIN } });
    await callNext(now, job.id);
    if (parks) writeAtomic(jobFile(job.id, 'parked'), '');
    return now + LOOK_AGAIN;
  });
}

/** For the step of a task that a cap keeps from starting. It and those due with it stay queued, for `start`. */
export async function stopQueue(task: Job, reason: string): Promise<void> {
  const stopped = await unlessParked(task.id, async () => {
    const now = Date.now();
    const { night, at = now } = task.queue ?? {};
    const others = contenders().filter(
      ({ id, queue, run, phase, stopped }) =>
        queue &&
        queue.night === night &&
        queue.at <= Math.max(at, now) &&
        !(id === task.id || run || stopped || phase.state === 'running'),
    );
    for (const { id, scheduler } of others) {
      const armed = !isParked(id);
      writeAtomic(jobFile(id, 'parked'), reason);
      if (armed) await (await schedulerNamed(scheduler)).kick(id);
    }
    saveJob({ ...task, phase: { state: 'queued', why: reason, seenAt: now } });
    await callNext(now, task.id, task.id);
    // Last, so that after a crash this step does it all again.
    writeAtomic(jobFile(task.id, 'parked'), reason);
    return others.length + 1;
  });
  if (!stopped) return;
  const news = `${count(stopped, 'task')} did not start. ${reason}\nTo go on: overtime-ctl start --all`;
  await announce('needs-you', undefined, news);
}

/**
 * Gives a timer to each task that is now first, and starts the step of each job whose turn has come or gone. Safe to
 * repeat. Lateness counts from `since`, and `caller` is the job that is giving way.
 */
export async function passTurn(since: number, caller?: string): Promise<void> {
  if (caller && isParked(caller)) return;
  if (!liveJobs().some((job) => job.id !== caller && (isTask(job) || job.phase.state === 'queued'))) return;
  const work = (): Promise<void> => callNext(since, caller);
  await (caller ? unlessParked(caller, work) : withQueueLock(work));
}

/** Takes a task that is not running off its timer, so that its record may be changed. The caller holds the lock. */
export async function finishParking({ id, scheduler }: Job): Promise<void> {
  const underWay = existsSync(jobFile(id, 'setup')) || Date.now() - changedAt(jobFile(id, 'parked')) < PARKING;
  if (underWay) await (await schedulerNamed(scheduler)).disarm(id);
}

async function callNext(since: number, caller?: string, leaving?: string): Promise<void> {
  const now = Date.now();
  const live = contenders().map((job) => (job.id === leaving ? { ...job, stopped: true } : job));
  for (const job of live) {
    if (job.id === caller || job.arming || job.stopped || job.phase.state === 'running') continue;
    const called = await call(job, live, since, now).catch(async (error: unknown) => {
      const news = `Job ${job.id} could not be started. ${messageOf(error)}\nTry again: overtime-ctl cleanup`;
      await announce('failed', job.project, news);
    });
    // Whoever cancels a parked task leaves the queue alone.
    if (called && hasEnded(job.id)) return callNext(since, caller, leaving);
  }
}

/** True if it was given a timer. */
async function call(job: Contender, live: Contender[], since: number, now: number): Promise<boolean> {
  const { id, phase } = job;
  const first = isTask(job) && needsTimer(job, live, now);
  if (isParked(id)) {
    if (first) await unpark(job, since);
    return first;
  }
  const scheduler = await schedulerNamed(job.scheduler);
  // Whoever was arming it may have been killed.
  if (first && !(looksArmed(job.scheduler, id) && existsSync(jobFile(id, 'held'))))
    await scheduler.repair(timerOf(job));
  const overtaken = isTask(job) && !first;
  if (overtaken || (phase.state === 'queued' && !aheadOf(job, live, now))) await scheduler.kick(id);
  return false;
}

async function unpark(parked: Job, since: number): Promise<void> {
  const { id } = parked;
  await finishParking(parked);
  if (hasEnded(id)) return;
  const job: Job = { ...readJob(id), dueAt: Math.max(parked.dueAt, since), phase: { state: 'waiting' } };
  saveJob(job);
  rmSync(jobFile(id, 'parked'));
  await (await schedulerNamed(job.scheduler)).arm(timerOf(job));
  // The last job lets go of the machine as soon as this returns.
  await waitFor(() => readHold(jobDir(id)) ?? hasEnded(id), 5 * SECOND);
}
