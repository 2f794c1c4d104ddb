import type { Activity } from '../claude/activity.ts';
import { isOutage, type Row, timeOf } from '../claude/rows.ts';
import type { StruckLimit } from '../jobs/job.ts';
import { behindSpendLimit, type Limit } from '../limits/limit.ts';
import { limitInRecord, statedReset } from '../limits/structured.ts';
import { readWindows, WINDOWS } from '../spend/windows.ts';

/** The usage limit or the outage that a conversation stands at. A login error or a refused request is neither. */
export function standingLimit({ failure }: Activity, now: number): StruckLimit | undefined {
  const limit = failure && causeOf(failure, now);
  return limit && { ...limit, at: timeOf(failure) };
}

function causeOf(failure: Row, now: number): Limit | undefined {
  const limit = limitInRecord(failure, now);
  if (!limit) return isOutage(failure.error) ? { kind: 'outage' } : undefined;
  if (limit.kind === 'backoff') return { ...limit, kind: 'outage' };
  // An API key's balance has no window behind it, whatever this machine's subscription is at.
  if (limit.kind !== 'spend' || failure.error !== 'rate_limit') return limit;
  const windows = readWindows(now);
  if (windows.fiveHour || limit.resetsAt) return behindSpendLimit(limit, windows);
  // Only the status line learns the windows. Without it, a reset this near is worth one try.
  const resetsAt = statedReset(failure) ?? 0;
  const near = resetsAt > now && resetsAt - timeOf(failure) <= WINDOWS.fiveHour.length;
  return near ? { kind: 'session', resetsAt } : behindSpendLimit(limit, windows);
}
