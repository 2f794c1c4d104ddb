import { HOUR, MINUTE } from '../../system/clock.ts';
import type { Job, StruckLimit, Terms } from '../job.ts';
import type { FinalState } from '../verdict.ts';
import { deadlineReached } from './caps.ts';
import { fallsBack } from './fallback.ts';

/** What the step does next. A `wait` without a reason leaves the job as it is. */
export type Next =
  | { do: 'wait'; until: number; why?: string; limit?: StruckLimit }
  | { do: 'watch'; why: string }
  /** Another job goes first. */
  | { do: 'queue' }
  /** The task has not begun and may not, but stays queued. */
  | { do: 'stop'; reason: string }
  | { do: 'run'; on: 'session' | 'copy' }
  | { do: 'finish'; as: FinalState; reason: string };

export const FIRST_GUESS = 20 * MINUTE;
const LONGEST_GUESS = 2 * HOUR;
/** In retry delays. Claude Code has just tried for minutes, and someone at the terminal should get the first turn. */
const OUTAGE_PAUSE = 4;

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

/** When a job goes on after a limit. */
export function resumeTime(job: Pick<Job, 'terms' | 'setup' | 'run'>, limit: StruckLimit): number {
  const { terms, run } = job;
  if (fallsBack(job, limit)) return limit.at;
  if (limit.kind === 'outage') return Math.max(limit.resetsAt ?? 0, limit.at + OUTAGE_PAUSE * terms.retryDelay);
  return liftTime(limit, terms.buffer, run?.setbacks.limit ?? 0);
}

/** When to try again after `tries` limits. A server that refuses after the reset it named must not use all up at once. */
export function retryTime(
  limit: StruckLimit,
  { buffer, retryDelay }: Pick<Terms, 'buffer' | 'retryDelay'>,
  tries: number,
  now: number,
): number {
  const lifted = liftTime(limit, buffer, tries);
  return lifted > now ? lifted : now + retryDelay * 2 ** tries;
}

/** With no reset time the guesses grow, and five of them span a 5-hour window. */
export function liftTime({ resetsAt, at }: StruckLimit, buffer: number, tries: number): number {
  return resetsAt ? resetsAt + buffer : at + Math.min(FIRST_GUESS * 2 ** tries, LONGEST_GUESS);
}
