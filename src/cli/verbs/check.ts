import type { Command } from 'commander';
import { defineCheckLimit } from '../check-limit.ts';

export function define(command: Command): void {
  defineCheckLimit(command.command('limit'));
}
