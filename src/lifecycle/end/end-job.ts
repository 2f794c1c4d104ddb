import { writeFileSync } from 'node:fs';
import { removeOwnFolder } from '../../confine/folders.ts';
import { dropSecrets } from '../../jobs/held-secrets.ts';
import { claimNotification, isNotificationPending } from '../../jobs/notification.ts';
import { isParked } from '../../jobs/parking.ts';
import { claimSpare, hasSpare } from '../../jobs/spare-verdict.ts';
import { despiteStorageFault, isDiskFull } from '../../jobs/storage-fault.ts';
import { type Entry, hasEnded, readEntry } from '../../jobs/store.ts';
import { bringVerdictHome, type FinalState, type Verdict, writeVerdict } from '../../jobs/verdict.ts';
import { removeRunFiles } from '../../run/briefing/project-files.ts';
import { recordKilled, stillRunning } from '../../run/supervise/killed.ts';
import { schedulerNamed } from '../../schedulers/choose.ts';
import { armedJobs } from '../../schedulers/health.ts';
import { hasSetupFile } from '../../schedulers/setup.ts';
import { jobFile } from '../../state/paths.ts';
import { SECOND } from '../../system/clock.ts';
import { messageOf } from '../../system/errors.ts';
import { unlessMissing } from '../../system/files.ts';
import { stopMarked } from '../../system/processes.ts';
import { passTurn } from '../queue/turns.ts';
import { announceEnd } from './announce-end.ts';

// A job ends in three moves, each safe to repeat: its verdict is written, its timer and lock are removed, and it is
// cleaned up and announced. A step that writes the verdict itself leaves the second move to units/job/clean.sh, which
// outlives it. The sweep finishes what a crash has left half done.

export function cancelJob(id: string): Promise<boolean> {
  return endJob(id, 'cancelled', 'You cancelled it.');
}

export function describeCancel(cancelled: boolean, { id, state }: Pick<Entry, 'id' | 'state'>): string {
  return cancelled
    ? `Cancelled job ${id}. To run it after all: overtime-ctl start ${id}`
    : `Job ${id} had already ended as ${state}.`;
}

/** Ends a job from outside its step. False if it had already ended; its remains are removed either way. */
export async function endJob(id: string, state: FinalState, reason: string): Promise<boolean> {
  try {
    return forceVerdict(id, { state, at: Date.now(), reason });
  } finally {
    // Even where no verdict can be written, the run must stop.
    await dismantle(id);
  }
}

/** Removes the timer, lock, processes, permissions and environment of a job that has ended or been deleted. */
export async function dismantle(id: string): Promise<void> {
  await giveWay(id);
  const name =
    isParked(id) && !hasSetupFile(id, 'setup')
      ? undefined
      : (armedJobs().find((armed) => armed.id === id)?.name ?? readEntry(id).job?.scheduler);
  if (name) await (await schedulerNamed(name)).disarm(id);
  await cleanUp(id);
}

/** Stops what is left of an ended job's run, and announces its verdict unless somebody has. Safe to repeat. */
export async function cleanUpAndNotify(id: string): Promise<void> {
  await giveWay(id);
  await cleanUp(id);
}

/** Comes first: while the job has its timer and owes its notification, a crash leads back here. */
async function giveWay(id: string): Promise<void> {
  const { job, verdict } = readEntry(id);
  // What was due with a missed job is as late as that.
  const since = verdict?.state === 'missed' ? job?.dueAt : verdict?.at;
  // The job must be stopped all the same, and the next sweep sees to the queue.
  await passTurn(since || Date.now(), id).catch((error: unknown) => console.error(messageOf(error)));
}

async function cleanUp(id: string): Promise<void> {
  await stopRun(id);
  removeOwnFolder(id);
  forgetEnvironment(id);
  const entry = readEntry(id);
  const mustTell =
    entry.verdict && (hasSpare(id) ? isNotificationPending(id) && claimSpare(id) : claimNotification(id));
  if (hasSpare(id)) {
    despiteStorageFault(() => {
      claimNotification(id);
      bringVerdictHome(id);
    });
  }
  if (mustTell) await announceEnd(entry);
}

export function forgetEnvironment(id: string): void {
  despiteStorageFault(() => dropSecrets(id));
}

/** Ends a run's processes, and then takes its permissions away. */
export async function stopRun(id: string): Promise<void> {
  const killed = stillRunning(id);
  await stopMarked(id, 5 * SECOND);
  despiteStorageFault(() => removeRunFiles(id));
  despiteStorageFault(() => unlessMissing(() => recordKilled(id, killed)));
}

/** A full disk must not keep a job from being stopped. It still takes an empty file, which reads as `failed`. */
function forceVerdict(id: string, verdict: Verdict): boolean {
  try {
    return writeVerdict(id, verdict);
  } catch (error) {
    if (!isDiskFull(error)) throw error;
    if (hasEnded(id)) return false;
    writeFileSync(jobFile(id, 'final'), '', { flag: 'a', mode: 0o600 });
    return true;
  }
}
