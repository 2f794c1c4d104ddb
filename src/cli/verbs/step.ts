import type { Command } from 'commander';
import { step } from '../../lifecycle/step/step.ts';

export function define(command: Command): void {
  command.argument('<id>').action(async (id: string) => {
    const stop = new AbortController();
    for (const name of ['SIGTERM', 'SIGINT', 'SIGHUP']) process.on(name, () => stop.abort());
    await step(id, stop.signal);
    // A clean exit would tell the scheduler that nothing is left to do.
    if (stop.signal.aborted) process.exitCode = 1;
  });
}
