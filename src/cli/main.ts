#!/usr/bin/env node
import { CommanderError } from 'commander';
import { codeOf, Failure, Misuse, messageOf } from '../system/errors.ts';
import { printable } from '../system/text.ts';
import { buildProgram } from './program.ts';

/** Every other verb first sweeps up after crashes. These must touch nothing, start at once, or do their own sweeping. */
const UNSWEPT = ['check', 'completions', 'cleanup', 'doctor', 'self-test', 'step', 'wait', 'stand-in', 'wrap'];

main(process.argv.slice(2)).catch((error: unknown) => {
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode === 0 ? 0 : 2;
    return;
  }
  console.error(error instanceof Failure || codeOf(error) ? printable(messageOf(error)) : error);
  process.exitCode = error instanceof Misuse ? 2 : 1;
});

async function main(typed: string[]): Promise<void> {
  const args = typed.every((arg) => arg === '--json') ? ['status', ...typed] : typed;
  const verb = args[0] === 'help' ? args[1] : args[0];
  const program = await buildProgram((name) => name === verb);
  program.hook('preAction', async (_program, command) => {
    if (UNSWEPT.includes(verb ?? '') || command.opts().dryRun) return;
    const { sweep } = await import('../lifecycle/end/sweep.ts');
    for (const problem of (await sweep(Date.now())).problems) console.error(printable(problem));
  });
  await program.parseAsync(args, { from: 'user' });
}
