import { jobFile } from '../jobs/files.ts';
import { currentSession, type Job } from '../jobs/job.ts';
import { type Entry, readJob } from '../jobs/store.ts';
import { schedulerNamed } from '../schedulers/choose.ts';
import { Failure } from '../system/errors.ts';
import { writeAtomic } from '../system/files.ts';
import { optionsOf, type Scheduled, scheduleJob } from './schedule.ts';

/** Has a live job go now. One that has ended has lost its environment, so it is scheduled anew with this shell's. */
export async function startJob({ id, state, verdict }: Entry): Promise<Scheduled | undefined> {
  const job = readJob(id);
  if (state === 'running') throw new Failure(`Job ${id} is already running. Watch it: overtime-ctl logs -f ${id}`);
  if (verdict) return again(job, Date.now());
  writeAtomic(jobFile(id, 'start-now'), '');
  await (await schedulerNamed(job.scheduler)).kick(id);
  return undefined;
}

function again(job: Job, now: number): Promise<Scheduled> {
  const live = { permissionMode: job.setup.permissionMode };
  return scheduleJob({ ...optionsOf(job, now), session: currentSession(job), origin: job.origin, when: now, live });
}
