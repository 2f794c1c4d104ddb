import type { Command } from 'commander';
import { waitForJob } from '../../schedulers/portable/waiter.ts';

export function define(command: Command): void {
  command.argument('<id>').action(waitForJob);
}
