import { isCommandShell } from '../../claude/stream/running-commands.ts';
import type { Ending } from '../../jobs/decide/after-attempt.ts';
import { recordEvent } from '../../jobs/events.ts';
import { redact } from '../../secrets/redact.ts';
import { jobFile } from '../../state/paths.ts';
import { detachedCommands } from '../../system/processes.ts';
import { oneLine } from '../../system/text.ts';
import { isWork, purposeOf, signOffOf } from './awaited.ts';
import type { StreamState } from './stream-state.ts';

/** A command that still ran when its run ended. It is `unfinished` work, or else was only left behind, as a server is. */
export type Killed = { command: string; unfinished: boolean };

/** What ending a run now would kill. `claude` is the pid of its Claude Code, while that lives. */
export function stillRunning(jobId: string, claude?: number, seen?: StreamState): Killed[] {
  const saidDone = seen !== undefined && signOffOf(seen) === 'done';
  // Without Claude Code its commands are detached too, or gone.
  const own = [...((claude && seen?.commands.byTask.values()) || [])];
  // A Claude Code that has outlived its supervisor is known by its settings.
  const isWrapper = (line: string): boolean =>
    isCommandShell(line) || line.includes(jobFile(jobId, 'permissions.json'));
  const started = [...(seen?.commands.detached ?? [])];
  // A script that ends in `exec` goes on under another name, which need not tell what it is for.
  const mayBeCheck = (command: string): boolean =>
    started.some((line) => purposeOf(line) === 'check') && !started.some((line) => line.includes(command));
  return [
    ...own.map((command) => ({ command: command.text, unfinished: isWork(command, saidDone) })),
    ...detachedCommands(jobId, claude, isWrapper).map((command) => ({
      command,
      unfinished: purposeOf(command) === 'check' || (purposeOf(command) === 'unknown' && mayBeCheck(command)),
    })),
  ];
}

/** Puts them in the report. Redacts first, since half a secret would no longer be recognised. */
export function recordKilled(jobId: string, killed: Killed[]): void {
  for (const { command, unfinished } of killed)
    recordEvent(jobId, { type: 'killed', command: oneLine(redact(command), 200), unfinished });
}

/** An agent that stopped with work still running has not seen its result, so it is not done, whatever it said. */
export function unlessKilled(said: Ending, killed: Killed[]): Ending {
  const work = killed
    .filter(({ unfinished }) => unfinished)
    .map(({ command }) => `\`${oneLine(redact(command), 100)}\``);
  if (work.length === 0 || (said.how !== 'done' && said.how !== 'unfinished')) return said;
  const named = work.slice(0, 5).join(', ');
  return {
    how: 'unfinished',
    lack: 'result',
    why: `the agent stopped with ${named} unfinished`,
    feedback: `When you stopped, ${named} had not finished, and was killed. If the task needs its result, find out why it did not finish, run it again with run_in_background in place of &, and wait for it.`,
  };
}
