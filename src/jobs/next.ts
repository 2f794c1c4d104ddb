import { HOUR, MINUTE } from '../system/clock.ts';
import { deadlineReached } from './caps.ts';
import type { Job, StruckLimit } from './job.ts';
import type { FinalState } from './verdict.ts';

/** What the step does next. A `wait` without a reason leaves the job as it is. */
export type Next =
  | { do: 'wait'; until: number; why?: string; limit?: StruckLimit }
  | { do: 'watch'; why: string }
  | { do: 'run'; on: 'session' | 'copy' }
  | { do: 'finish'; as: FinalState; reason: string };

const FIRST_GUESS = 20 * MINUTE;
const LONGEST_GUESS = 2 * HOUR;

export function finish(as: FinalState, reason: string): Next {
  return { do: 'finish', as, reason };
}

/** A wait that would end past the job's deadline ends the job now, so that the machine may sleep. */
export function waitUntil(job: Job, until: number, why: string, limit?: StruckLimit): Next {
  const deadline = deadlineReached(job, until);
  return deadline
    ? finish('halted', `${deadline} It could not go on before then: ${why}.`)
    : { do: 'wait', until, why, limit };
}

/** When to try again after a limit. With no reset time the guesses grow, and five of them span a 5-hour window. */
export function resumeTime(
  { terms, run }: { terms: { buffer: number }; run?: { setbacks: { limit: number } } },
  limit: StruckLimit,
): number {
  if (limit.resetsAt) return limit.resetsAt + terms.buffer;
  return limit.at + Math.min(FIRST_GUESS * 2 ** (run?.setbacks.limit ?? 0), LONGEST_GUESS);
}
