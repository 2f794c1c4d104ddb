import { latestOf } from './branch.ts';
import type { Contender } from './decide/turn.ts';
import type { Job } from './job.ts';
import { whyStopped } from './parking.ts';
import { type Entry, liveJobs, readEntry } from './store.ts';

/** The live jobs, with what decides whose turn it is. */
export function contenders(): Contender[] {
  return liveJobs().map(asContender);
}

export function asContender(job: Job): Contender {
  if (!job.queue) return job;
  const before = job.run ? undefined : predecessorOf(job);
  return {
    ...job,
    stopped: whyStopped(job.id) !== undefined,
    follows: before && !before.verdict ? before.id : undefined,
  };
}

/** The job that `--after` named, as `start` and `reply` have carried it on. */
export function predecessorOf({ queue }: Job): Entry | undefined {
  return queue?.after ? latestOf(readEntry(queue.after)) : undefined;
}

/** Why a task cannot start from the job that it follows, if that has ended short of done. */
export function unmetNeed(job: Job): string | undefined {
  const before = job.run ? undefined : predecessorOf(job);
  return before?.verdict && before.state !== 'done'
    ? `It runs only after job ${before.id} is done, and that ended as ${before.state}.`
    : undefined;
}
