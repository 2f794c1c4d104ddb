import type { Command } from 'commander';
import { DateTime } from 'luxon';
import { describeLimit, type Limit, waitingHelps } from '../../limits/limit.ts';
import { isWindDown, limitInText } from '../../limits/text.ts';
import { unreadable } from '../../settings/values/typed.ts';
import { formatMoment } from '../../system/clock.ts';
import { Misuse } from '../../system/errors.ts';
import { readStdin } from '../../system/stdio.ts';
import { show } from '../output.ts';

export function defineCheckLimit(command: Command): void {
  command
    .description('Say whether the text on stdin announces a limit, and when it resets')
    .option('--now <iso>', 'read the text as if it were printed at this time')
    .option('--json', 'print JSON')
    .action((options: { now?: string; json?: boolean }) => {
      const now = options.now === undefined ? Date.now() : parseNow(options.now);
      if (process.stdin.isTTY) throw new Misuse('Give the text on stdin: overtime-ctl check limit < message.txt');
      const text = readStdin(16);
      const limit = limitInText(text, now);
      const answer = {
        limit: limit !== undefined,
        kind: limit?.kind ?? null,
        resetsAt: limit?.resetsAt === undefined ? null : new Date(limit.resetsAt).toISOString(),
        windDown: isWindDown(text),
      };
      show(answer, options.json, ({ windDown }) => (limit ? explain(limit, now) : explainNone(windDown)));
    });
}

function parseNow(text: string): number {
  const time = DateTime.fromISO(text.trim().replace(' ', 'T'));
  if (!time.isValid) throw unreadable(text, 'an ISO time', 'Try --now 2026-10-14T12:00:00Z.');
  return time.toMillis();
}

function explain(limit: Limit, now: number): string {
  const reset = limit.resetsAt === undefined ? 'with no reset time' : `resets ${formatMoment(limit.resetsAt, now)}`;
  return `A ${describeLimit(limit)}, ${reset}. ${consequence(limit)}`;
}

function consequence(limit: Limit): string {
  if (limit.kind === 'backoff') return "If it outlasts Claude Code's own retries, a job tries again in a few minutes.";
  if (!waitingHelps(limit)) return 'Waiting will not lift it, unless a usage window is full too.';
  return limit.resetsAt === undefined ? 'A job would retry at growing intervals.' : 'A job would resume then.';
}

function explainNone(windDown: boolean): string {
  return windDown
    ? 'No limit yet, but Claude Code is winding the turn down for one.'
    : 'No limit. Warnings, overload and messages that are only mentioned or quoted do not count.';
}
