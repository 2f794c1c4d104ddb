import type { Command } from 'commander';
import { latestOf } from '../../jobs/branch.ts';
import { asContender } from '../../jobs/contenders.ts';
import { findEntry, readEntry } from '../../jobs/store.ts';
import { summarize } from '../../jobs/summary.ts';
import { type Started, startTasks } from '../../lifecycle/queue/start-tasks.ts';
import { describeSchedule } from '../../lifecycle/schedule/describe-job.ts';
import { startJob } from '../../lifecycle/schedule/start.ts';
import { Misuse } from '../../system/errors.ts';
import { show } from '../output.ts';

export function define(command: Command): void {
  command
    .argument('[id]', 'the job, by id or its beginning; one that has ended runs again under a new id')
    .option('--all', 'start the queue: every task that has not begun, in order')
    .option('--json', 'print JSON')
    .action(async (prefix: string | undefined, { all, json }: { all?: boolean; json?: boolean }) => {
      if (Boolean(all) === (prefix !== undefined))
        throw new Misuse('Name the job to start, or give --all for the queue. `overtime-ctl list` shows them.');
      if (prefix === undefined) {
        const started = await startTasks();
        return show(started.ids.map(readEntry).map(summarize), json, () => describeStart(started));
      }
      const entry = latestOf(findEntry(prefix));
      const started = entry.job?.queue && !entry.verdict ? await startTasks(entry.id) : undefined;
      if (started?.ids.length) return show(summarize(readEntry(entry.id)), json, () => describeStart(started));
      const anew = await startJob(entry);
      const id = anew?.job.id ?? entry.id;
      const head = anew
        ? describeSchedule(anew, `overtime-ctl cancel ${id}`, Date.now(), process.stdout.columns)
        : `Job ${id} starts now, unless its session is busy or still limited.`;
      show(summarize(readEntry(id)), json, () => (anew?.capped ? head : `${head}\nWatch:  overtime-ctl logs -f ${id}`));
    });
}

function describeStart({ ids, lifted }: Started): string {
  const [first] = ids;
  if (!first) return 'No task is queued. `overtime-ctl add` queues one.';
  const { job } = readEntry(first);
  const follows = job && asContender(job).follows;
  if (follows && ids.length === 1) {
    const hint = readEntry(follows).state === 'running' ? '' : ` To start that one: overtime-ctl start ${follows}`;
    return `Job ${first} starts as soon as job ${follows} is done.${hint}`;
  }
  const head =
    ids.length > 1 ? `${ids.length} tasks start now, in order` : `Job ${first} starts now, ahead of the queue`;
  const caps = lifted.length > 0 ? `\nLifted, as it had been reached: ${lifted.join(' and ')}.` : '';
  return `${head}, unless another job is running or a limit is in force.${caps}\nWatch:  overtime-ctl logs -f ${first}`;
}
