import type { Activity } from '../claude/activity.ts';
import { timeOf } from '../claude/rows.ts';
import type { StruckLimit } from '../jobs/job.ts';
import { limitInRecord } from '../limits/structured.ts';

/** The usage limit that a conversation stands at. Throttling, overload and login errors are none. */
export function standingLimit({ failure }: Activity, now: number): StruckLimit | undefined {
  const limit = failure && limitInRecord(failure, now);
  return limit && limit.kind !== 'backoff' ? { ...limit, at: timeOf(failure) } : undefined;
}
