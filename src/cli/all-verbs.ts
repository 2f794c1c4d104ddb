import type { Verb } from './program.ts';
import { runCommand } from './run-command.ts';

export function runAnyVerb(args: string[]): Promise<void> {
  return runCommand(args, loadVerb);
}

export function loadVerb(name: string): Promise<Verb> {
  return import(`./verbs/${name}.ts`);
}
