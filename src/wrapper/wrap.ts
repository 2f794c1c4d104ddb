import { isatty } from 'node:tty';
import { readCommandLine } from '../claude/command-line.ts';
import type { Settings } from '../settings/load.ts';
import { exitAs, runChild } from './child.ts';
import { findRealClaude } from './real-claude.ts';

/** Runs Claude Code, resumes it after a limit, and ends this process the way that it ended. */
export async function wrap(args: string[], settings: Settings): Promise<void> {
  const claude = findRealClaude(settings.claudeBin);
  const line = readCommandLine(args);
  // A job sees to its own limits.
  const watched = !line.other && !claude.again && !process.env.OVERTIME_JOB;
  if (watched && (line.print || !isatty(1))) {
    const { wrapPrint } = await import('./print.ts');
    return exitAs(await wrapPrint(claude, args, line, settings));
  }
  if (!watched) return exitAs(await runChild(claude, args, { stdio: 'inherit' }).ended);
  const { wrapInteractive } = await import('./interactive.ts');
  return exitAs(await wrapInteractive(claude, args, settings));
}
