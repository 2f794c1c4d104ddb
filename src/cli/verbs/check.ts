import type { Command } from 'commander';
import { defineCheckCommand } from '../check/command.ts';
import { defineCheckLimit } from '../check/limit.ts';

export function define(command: Command): void {
  defineCheckLimit(command.command('limit'));
  defineCheckCommand(command.command('command'));
}
