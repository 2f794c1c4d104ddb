import { readEntry } from '../jobs/store.ts';
import { type FinalState, writeVerdict } from '../jobs/verdict.ts';
import { schedulerNamed } from '../schedulers/choose.ts';
import { armedJobs } from '../schedulers/health.ts';
import { settle } from './settle.ts';

export function cancelJob(id: string): Promise<boolean> {
  return endJob(id, 'cancelled', 'You cancelled it.');
}

/** Ends a job from outside its step. False if it had already ended; its remains are removed either way. */
export async function endJob(id: string, state: FinalState, reason: string): Promise<boolean> {
  const ended = writeVerdict(id, { state, at: Date.now(), reason });
  await dismantle(id);
  return ended;
}

/** Removes the timer, lock, processes, permissions and environment of a job that has ended or been deleted. */
export async function dismantle(id: string): Promise<void> {
  const name = armedJobs().find((armed) => armed.id === id)?.name ?? readEntry(id).job?.scheduler;
  if (name) await (await schedulerNamed(name)).disarm(id);
  await settle(id);
}
