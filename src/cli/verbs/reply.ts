import type { Command } from 'commander';
import { readEntry } from '../../jobs/store.ts';
import { summarize } from '../../jobs/summary.ts';
import { describeReply, replyTo } from '../../lifecycle/reply.ts';
import { readStdin } from '../../system/stdio.ts';
import { show } from '../output.ts';

export function define(command: Command): void {
  command
    .argument('<id>', 'the job, by id or its beginning; one that has stopped goes on under a new id')
    .argument('<text...>', 'your answer or instruction; - reads it from stdin')
    .option('--json', 'print JSON')
    // An answer may well name an option, as in "use --force".
    .allowUnknownOption()
    .action(async (id: string, words: string[], { json }: { json?: boolean }) => {
      const typed = words.join(' ');
      const replied = await replyTo(id, typed === '-' ? readStdin() : typed);
      show(summarize(readEntry(replied.job.id)), json, () => describeReply(replied, process.stdout.columns));
    });
}
