import type { Command } from 'commander';
import { rehearse } from '../../self-test/self-test.ts';
import { printable } from '../../system/text.ts';
import { print } from '../output.ts';

export function define(command: Command): void {
  command.action(() => rehearse((line) => print(printable(line))));
}
