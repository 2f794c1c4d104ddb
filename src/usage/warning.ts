import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { SLOT } from '../meter/reading.ts';
import { formatMoment, HOUR } from '../system/clock.ts';
import { listDir, writeOnce } from '../system/files.ts';
import { leaveBanner } from './banner.ts';
import { WARN_PERCENT } from './estimate.ts';
import type { Gauge } from './gauge.ts';
import { markNearLimit } from './near-limit.ts';
import { accountDir, WINDOW_NAMES, WINDOWS } from './windows.ts';

type Warning = { topic: string; until: number; message: string };

/**
 * Leaves the session a banner if a window is nearly used up. Returns the text of a desktop notification to the one
 * caller, of all sessions, that is to send it.
 */
export function raiseWarning(sessionId: string, gauge: Gauge, now: number): string | undefined {
  const due = warningsOf(gauge, now);
  if (!due.length) return undefined;
  markNearLimit(sessionId, gauge.windows);
  const folder = join(accountDir(), 'warned');
  const marks = liveMarks(folder, now);
  for (const { topic, until, message } of due) {
    // A reset time may shift a little, and an estimate has none.
    const alike = (name: string): boolean => topic === 'estimate' || Math.abs(untilOf(name) - until) < HOUR;
    const earlier = marks.find((name) => name.startsWith(`${topic}.`) && !name.endsWith('.shown') && alike(name));
    const mark = earlier ?? `${topic}.${until}`;
    leaveBanner(sessionId, { message: `overtime: ${message}`, until, claim: join(folder, `${mark}.shown`) });
    if (!earlier && writeOnce(join(folder, mark), '', { durable: false })) return message;
  }
  return undefined;
}

function warningsOf({ windows, estimate = 0 }: Gauge, now: number): Warning[] {
  if (estimate >= WARN_PERCENT) {
    // Rounded, so that racing sessions agree on the name of the mark.
    const until = Math.ceil((now + WINDOWS.fiveHour.length) / SLOT) * SLOT;
    const used = `By a rough count of tokens, about ${Math.floor(estimate)}% of the 5-hour limit is used.`;
    return [{ topic: 'estimate', until, message: `${used} Type /overtime in a session to have it resumed later.` }];
  }
  return WINDOW_NAMES.flatMap((topic) => {
    const window = windows[topic];
    if (!window || window.percent < WARN_PERCENT) return [];
    const used = `${Math.floor(window.percent)}% of the ${WINDOWS[topic].label} limit is used`;
    const message = `${used}; it resets ${formatMoment(window.resetsAt, now)}. Type /overtime in a session to have it resumed then.`;
    return [{ topic, until: Math.ceil(window.resetsAt), message }];
  });
}

/** A mark is named `topic.until`, and is swept away once that time has passed. */
function liveMarks(folder: string, now: number): string[] {
  return listDir(folder).filter((name) => {
    const expired = untilOf(name) <= now;
    if (expired) rmSync(join(folder, name), { force: true });
    return !expired;
  });
}

function untilOf(mark: string): number {
  return Number(mark.split('.')[1]);
}
