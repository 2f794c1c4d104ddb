import type { Command } from 'commander';
import { actAsClaude } from '../../self-test/stand-in.ts';

export function define(command: Command): void {
  command
    .argument('[args...]')
    .helpOption(false)
    .allowUnknownOption()
    .action((args: string[]) => actAsClaude(args));
}
