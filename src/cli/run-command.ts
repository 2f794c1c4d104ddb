import { CommanderError } from 'commander';
import { sweepIfNeeded } from '../lifecycle/end/chores.ts';
import { codeOf, Failure, Misuse, messageOf } from '../system/errors.ts';
import { printable } from '../system/text.ts';
import { buildProgram, type LoadVerb } from './program.ts';

/** Every other verb first sweeps up after crashes. These must touch nothing, start at once, or do their own sweeping. */
const UNSWEPT = ['check', 'completions', 'spend', 'cleanup', 'doctor', 'self-test', 'step', 'wait', 'stand-in', 'wrap'];

/** Runs a command line, and turns what it throws into a message and an exit code. */
export async function runCommand(args: string[], load: LoadVerb): Promise<void> {
  const verb = verbIn(args) ?? '';
  try {
    const program = await buildProgram((name) => (name === verb ? load(name) : undefined));
    program.hook('preAction', async (_program, command) => {
      if (UNSWEPT.includes(verb) || command.opts().dryRun) return;
      for (const problem of await sweepIfNeeded(Date.now())) console.error(printable(problem));
    });
    await program.parseAsync(args, { from: 'user' });
  } catch (error) {
    if (error instanceof CommanderError) {
      process.exitCode = error.exitCode === 0 ? 0 : 2;
      return;
    }
    console.error(error instanceof Failure || codeOf(error) ? printable(messageOf(error)) : error);
    process.exitCode = error instanceof Misuse ? 2 : 1;
  }
}

export function verbIn(args: string[]): string | undefined {
  return args[0] === 'help' ? args[1] : args[0];
}
