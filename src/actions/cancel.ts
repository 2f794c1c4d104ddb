import { writeFileSync } from 'node:fs';
import { jobFile } from '../jobs/files.ts';
import { isDiskFull } from '../jobs/storage-fault.ts';
import { hasEnded, readEntry } from '../jobs/store.ts';
import { type FinalState, type Verdict, writeVerdict } from '../jobs/verdict.ts';
import { schedulerNamed } from '../schedulers/choose.ts';
import { armedJobs } from '../schedulers/health.ts';
import { settle } from './settle.ts';

export function cancelJob(id: string): Promise<boolean> {
  return endJob(id, 'cancelled', 'You cancelled it.');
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
  const name = armedJobs().find((armed) => armed.id === id)?.name ?? readEntry(id).job?.scheduler;
  if (name) await (await schedulerNamed(name)).disarm(id);
  await settle(id);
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
