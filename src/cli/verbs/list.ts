import { basename } from 'node:path';
import type { Command } from 'commander';
import { describeState } from '../../jobs/outcome.ts';
import { allEntries, type Entry, liveJobs } from '../../jobs/store.ts';
import { momentOf, summarize } from '../../jobs/summary.ts';
import { table } from '../../system/columns.ts';
import { clip, oneLine } from '../../system/text.ts';
import { show } from '../output.ts';

export function define(command: Command): void {
  command
    .option('-a, --all', 'include jobs that have ended')
    .option('--json', 'print JSON')
    .action(({ all, json }: { all?: boolean; json?: boolean }) => {
      const entries = all ? allEntries() : liveJobs().map((job) => ({ id: job.id, state: job.phase.state, job }));
      show(entries.map(summarize), json, () => render(entries, all, Date.now()));
    });
}

function render(entries: Entry[], all: boolean | undefined, now: number): string {
  if (entries.length === 0)
    return all ? 'No jobs. /overtime schedules one.' : 'No live jobs. --all shows those that have ended.';
  const rows = entries.map((entry) => {
    const job = summarize(entry);
    return [
      job.id,
      describeState(entry),
      momentOf(job, now),
      oneLine(basename(job.project ?? '-'), 24),
      oneLine(job.task ?? job.reason ?? '', 60),
    ];
  });
  const lines = table([['ID', 'STATE', 'WHEN', 'PROJECT', 'TASK'], ...rows]).split('\n');
  return lines.map((line) => clip(line, process.stdout.columns || Infinity)).join('\n');
}
