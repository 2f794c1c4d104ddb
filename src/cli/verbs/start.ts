import type { Command } from 'commander';
import { findEntry, readEntry } from '../../jobs/store.ts';
import { summarize } from '../../jobs/summary.ts';
import { describeSchedule } from '../../lifecycle/schedule/describe-job.ts';
import { startJob } from '../../lifecycle/schedule/start.ts';
import { show } from '../output.ts';

export function define(command: Command): void {
  command
    .argument('<id>', 'the job, by id or its beginning; one that has ended runs again under a new id')
    .option('--json', 'print JSON')
    .action(async (prefix: string, { json }: { json?: boolean }) => {
      const entry = findEntry(prefix);
      const anew = await startJob(entry);
      const id = anew?.job.id ?? entry.id;
      const head = anew
        ? describeSchedule(anew, `overtime-ctl cancel ${id}`, Date.now(), process.stdout.columns)
        : `Job ${id} starts now, unless its session is busy or still limited.`;
      show(summarize(readEntry(id)), json, () => `${head}\nWatch:  overtime-ctl logs -f ${id}`);
    });
}
