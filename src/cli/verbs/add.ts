import type { Command } from 'commander';
import { addTask } from '../../lifecycle/queue/add.ts';
import { type TaskFlags, taskFrom, withTaskOptions } from '../../lifecycle/queue/task-options.ts';
import { readStdin } from '../../system/stdio.ts';
import { showScheduled } from '../scheduled.ts';

export function define(command: Command): void {
  withTaskOptions(command)
    .option('--json', 'print JSON')
    .action(async (words: string[], options: TaskFlags & { json?: boolean }) => {
      const request = taskFrom(words, options, Date.now(), (typed) => (typed === '-' ? readStdin(1) : typed));
      showScheduled(await addTask(request, process.cwd(), undefined, options.dryRun), options.json);
    });
}
