import type { Command } from 'commander';
import { findEntry, liveJobs, readEntry } from '../../jobs/store.ts';
import { summarize } from '../../jobs/summary.ts';
import { cancelJob, describeCancel } from '../../lifecycle/end/end-job.ts';
import { Misuse } from '../../system/errors.ts';
import { show } from '../output.ts';

export function define(command: Command): void {
  command
    .argument('[ids...]', 'jobs, by id or its beginning')
    .option('--all', 'cancel every live job')
    .option('--json', 'print JSON')
    .action(async (prefixes: string[], { all, json }: { all?: boolean; json?: boolean }) => {
      if (Boolean(all) === prefixes.length > 0)
        throw new Misuse('Name the jobs to cancel, or give --all. `overtime-ctl list` shows them.');
      const ids = [...new Set((all ? liveJobs() : prefixes.map(findEntry)).map(({ id }) => id))];
      const jobs = await Promise.all(
        ids.map(async (id) => ({ cancelled: await cancelJob(id), ...summarize(readEntry(id)) })),
      );
      const lines = jobs.map((job) => describeCancel(job.cancelled, job));
      show(jobs, json, () => lines.join('\n') || 'No live jobs.');
    });
}
