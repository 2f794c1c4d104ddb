import type { Command } from 'commander';
import { rehearse } from '../../actions/self-test.ts';
import { printable } from '../../system/text.ts';

export function define(command: Command): void {
  command.action(() => rehearse((line) => console.log(printable(line))));
}
