import { budgetReached, reserveReached } from '../../jobs/decide/caps.ts';
import { underCapsOf } from '../../jobs/decide/night.ts';
import { isTask, sameLogin, type Task } from '../../jobs/decide/turn.ts';
import type { Job, Run } from '../../jobs/job.ts';
import { allEntries, jobIds, readEntry } from '../../jobs/store.ts';
import { meter } from '../../meter/meter.ts';
import { jobFile } from '../../state/paths.ts';
import { HOUR } from '../../system/clock.ts';
import { changedAt } from '../../system/files.ts';
import { readWindows } from '../../usage/windows.ts';

/** A task under its night's caps as they stand now. Any other job is as it was. */
export function underNightCaps(job: Job): Job {
  if (!isTask(job)) return job;
  const night = allEntries().flatMap(({ id, state, job: other }) =>
    id !== job.id && other?.queue?.night === job.queue.night && (other.run || state !== 'cancelled') ? other : [],
  );
  const capped: Task = underCapsOf(night, job);
  if (!job.queue.budget) return capped;
  const runs = night.flatMap(({ run }) => run ?? []);
  return { ...capped, queue: { ...job.queue, spent: spentBy(runs, job.run) } };
}

/**
 * The tasks that have run within the hour before this one is due, if it can cost money. It joins their night, or tasks
 * that are added as fast as they end would each have a budget of their own.
 */
export function justEnded(task: Task, at: number): Task[] {
  if (!task.queue.budget) return [];
  return jobIds()
    .filter((id) => changedAt(jobFile(id, 'final')) > at - HOUR)
    .map(readEntry)
    .flatMap(({ job, state }) => (job?.run && state !== 'cancelled' && isTask(job) && sameLogin(job, task) ? job : []))
    .sort((a, b) => a.createdAt - b.createdAt);
}

/** The cap of its night that is reached already, for a new task that is due now. */
export function nightCapOn(job: Job, now: number): string | undefined {
  if (!isTask(job) || job.dueAt > now) return undefined;
  const task = underNightCaps(job);
  const windows = task.setup.billing === 'subscription' ? readWindows(now) : {};
  return budgetReached(task, { usd: 0, tokens: 0 }) ?? reserveReached(task, windows);
}

/** A reply goes on in the same transcript, so each run counts up to where the next began. */
function spentBy(runs: Run[], own: Run | undefined): { usd: number; tokens: number } {
  const all = own ? [...runs, own] : runs;
  const spent = { usd: 0, tokens: 0 };
  for (const { session, startedAt, spentBefore, unloggedUsd = 0 } of runs) {
    const next = all.find((later) => later.session.id === session.id && later.startedAt > startedAt);
    const after = next?.spentBefore ?? meter(session.transcript);
    spent.usd += Math.max(0, after.usd - spentBefore.usd) + unloggedUsd;
    spent.tokens += Math.max(0, after.tokens - spentBefore.tokens);
  }
  return spent;
}
