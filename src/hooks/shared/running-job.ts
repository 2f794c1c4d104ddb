import type { Job } from '../../jobs/job.ts';
import { readJob } from '../../jobs/store.ts';

/** The job whose run has started this hook. */
export function runningJob(): Job {
  const id = process.env.OVERTIME_JOB;
  if (!id) throw new Error('this hook belongs to an unattended run');
  return readJob(id);
}
