import type { Command } from 'commander';
import { findChores } from '../../lifecycle/end/chores.ts';
import { type Swept, sweep } from '../../lifecycle/end/sweep.ts';
import { count } from '../../system/text.ts';
import { show } from '../output.ts';

export function define(command: Command): void {
  command.option('--json', 'print JSON').action(async ({ json }: { json?: boolean }) => {
    const now = Date.now();
    const swept = await sweep(findChores(now, true), now, true);
    show(swept, json, render);
    if (swept.problems.length > 0) process.exitCode = 1;
  });
}

function render({ repaired, dismantled, pruned, problems }: Swept): string {
  const lines = [
    ...repaired.map((id) => `Armed job ${id} again.`),
    ...dismantled.map((id) => `Removed what job ${id} had left behind.`),
    ...(pruned.length > 0 ? [`Deleted ${count(pruned.length, 'old job')}.`] : []),
    ...problems,
  ];
  return lines.join('\n') || 'Nothing to clean up.';
}
