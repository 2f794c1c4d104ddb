import { existsSync, rmSync } from 'node:fs';
import { jobDir, jobFile } from '../jobs/files.ts';
import { readEntry } from '../jobs/store.ts';
import { type FinalState, writeVerdict } from '../jobs/verdict.ts';
import { removeRunFiles } from '../run/project-files.ts';
import { schedulerNamed } from '../schedulers/choose.ts';
import { armedJobs } from '../schedulers/health.ts';
import { SECOND } from '../system/clock.ts';
import { stopMarked } from '../system/processes.ts';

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
  const exists = existsSync(jobDir(id));
  const name =
    armedJobs().find((armed) => armed.id === id)?.name ?? (exists ? readEntry(id).job?.scheduler : undefined);
  if (name) await (await schedulerNamed(name)).disarm(id);
  await stopMarked(id, 5 * SECOND);
  if (!exists) return;
  removeRunFiles(id);
  rmSync(jobFile(id, 'env.json'), { force: true });
}
