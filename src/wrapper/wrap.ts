import { isatty } from 'node:tty';
import { readCommandLine } from '../claude/command-line/command-line.ts';
import type { Settings } from '../settings/table.ts';
import { codeOf, messageOf } from '../system/errors.ts';
import { oneLine } from '../system/text.ts';
import { exitAs, runChild } from './child.ts';
import { findRealClaude } from './real-claude.ts';

/** Runs Claude Code, resumes it after a limit, and ends this process the way that it ended. */
export async function wrap(args: string[], settings: Settings): Promise<void> {
  // Claude Code works on when a reader such as `head` leaves. Exiting then would leave it running unseen.
  process.stdout.on('error', (error) => {
    if (codeOf(error) !== 'EPIPE') throw error;
  });
  const claude = findRealClaude(settings.claudeBin);
  const line = readCommandLine(args);
  // A job sees to its own limits.
  const watched = !line.other && !claude.again && !process.env.OVERTIME_JOB;
  if (watched && (line.print || !isatty(1))) {
    const { wrapPrint } = await import('./print/print.ts');
    return exitAs(await wrapPrint(claude, args, line, settings));
  }
  const interactive = watched && (await import('./terminal/interactive.ts').catch(warnUnwatched));
  if (interactive) return exitAs(await interactive.wrapInteractive(claude, args, settings));
  return exitAs(await runChild(claude, args, { stdio: 'inherit' }).ended);
}

/** node-pty is native code, which --omit=optional or a Node of another architecture loses. `claude` must still start. */
function warnUnwatched(error: unknown): void {
  const cause = oneLine(messageOf(error), 120);
  console.error(`overtime: the wrapper will not resume this session. Reinstall overtime-ctl. (${cause})`);
}
