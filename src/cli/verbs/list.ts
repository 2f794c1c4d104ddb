import { basename } from 'node:path';
import type { Command } from 'commander';
import { contenders } from '../../jobs/contenders.ts';
import { endIfCalledOff } from '../../jobs/decide/called-off.ts';
import { inTurn } from '../../jobs/decide/turn.ts';
import { describeState } from '../../jobs/outcome.ts';
import { whyStopped } from '../../jobs/parking.ts';
import { allEntries, type Entry } from '../../jobs/store.ts';
import { momentOf, summarize } from '../../jobs/summary.ts';
import { table } from '../../system/table.ts';
import { clip, oneLine } from '../../system/text.ts';
import { show } from '../output.ts';

export function define(command: Command): void {
  command
    .option('-a, --all', 'include jobs that have ended')
    .option('--json', 'print JSON')
    .action(({ all, json }: { all?: boolean; json?: boolean }) => {
      const now = Date.now();
      const live = inTurn(contenders(), now).filter((job) => !endIfCalledOff(job, now));
      const entries = all ? allEntries() : live.map((job) => ({ id: job.id, state: job.phase.state, job }));
      show(entries.map(summarize), json, () => render(entries, all, now));
    });
}

function render(entries: Entry[], all: boolean | undefined, now: number): string {
  if (entries.length === 0)
    return all ? 'No jobs. /overtime schedules one.' : 'No live jobs. --all shows those that have ended.';
  const branches = entries.some(({ job }) => job?.branch);
  const rows = entries.map((entry) => {
    const job = summarize(entry);
    return [
      job.id,
      describeState(entry),
      momentOf(job, now),
      oneLine(basename(entry.job?.branch?.worktree?.checkout ?? job.project ?? '-'), 24),
      ...(branches ? [oneLine(job.branch ?? '-', 30)] : []),
      oneLine(job.task ?? job.reason ?? '', 60),
    ];
  });
  const lines = table([['ID', 'STATE', 'WHEN', 'PROJECT', ...(branches ? ['BRANCH'] : []), 'TASK'], ...rows]).split(
    '\n',
  );
  const stopped = entries.map(({ id, verdict }) => !verdict && whyStopped(id)).find(Boolean);
  const note = stopped ? ['', `The queue has stopped. ${stopped}`, 'To go on: overtime-ctl start --all'] : [];
  return [...lines.map((line) => clip(line, process.stdout.columns || Infinity)), ...note].join('\n');
}
