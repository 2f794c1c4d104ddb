import type { Activity } from '../claude/transcript/activity.ts';
import { isOutage, type Row, timeOf } from '../claude/transcript/rows.ts';
import { behindSpendLimit, type Limit } from '../limits/limit.ts';
import { limitInRecord, statedReset } from '../limits/structured.ts';
import { WARN_PERCENT } from '../usage/estimate.ts';
import { readWindows, WINDOWS } from '../usage/windows.ts';
import { FIRST_GUESS } from './decide/next.ts';
import type { StruckLimit } from './job.ts';

/** The usage limit or the outage that a conversation stands at. A login error or a refused request is neither. */
export function activeLimit({ failure }: Activity, now: number): StruckLimit | undefined {
  const limit = failure && causeOf(failure, now);
  return limit && { ...limit, at: timeOf(failure) };
}

function causeOf(failure: Row, now: number): Limit | undefined {
  const limit = limitInRecord(failure, now);
  if (!limit) return isOutage(failure.error) ? { kind: 'outage' } : undefined;
  if (limit.kind === 'backoff') return { ...limit, kind: 'outage' };
  // An API key's balance has no window behind it, whatever this machine's subscription is at.
  if (limit.kind !== 'spend' || failure.error !== 'rate_limit') return limit;
  return behindSpendLimit(limit, readWindows(now));
}

/**
 * When to try past a spend cap that may hide a full window. Only the status line learns the windows, and it may not be
 * installed, or lie behind the menu that a distant reset opens. The try is free, and the run's stream tells the truth.
 */
export function worthATry(failure: Row, now: number): number | undefined {
  const stated = statedReset(failure);
  if (!stated) return undefined;
  const at = timeOf(failure);
  const { fiveHour } = readWindows(now);
  const near = (time: number): boolean => time - at <= WINDOWS.fiveHour.length;
  const window = fiveHour && near(fiveHour.resetsAt) ? fiveHour : undefined;
  if (near(stated)) return window && window.percent < WARN_PERCENT ? undefined : stated;
  return window?.resetsAt ?? at + FIRST_GUESS;
}
