import { describeLimit, waitingHelps } from '../../limits/limit.ts';
import { MINUTE } from '../../system/clock.ts';
import { count } from '../../system/text.ts';
import type { Run, StartedJob, StruckLimit } from '../job.ts';
import { fallsBack } from './fallback.ts';
import { finish, type Next, retryTime, waitUntil } from './next.ts';

/** How one `claude -p` ended. */
export type Ending =
  | { how: 'done' | 'blocked' | 'halted' | 'failed'; why: string }
  /** `limit` covers a wind-down and a reply paid from credits too. */
  | { how: 'limit'; why: string; limit: StruckLimit }
  | { how: 'more'; why: string; changed: boolean }
  /** The agent stopped with no sign-off, its work uncommitted or a command's result unseen. It is told `feedback`. */
  | { how: 'unfinished'; why: string; lack: 'signOff' | 'commit' | 'result'; feedback: string }
  /** `verify` failed. `changed` is since it last did. */
  | { how: 'unverified'; why: string; changed: boolean; feedback: string }
  | { how: 'outage' | 'interruption' | 'dud'; why: string };

const MOST_OUTAGES = 8;
const LONGEST_BACK_OFF = 15 * MINUTE;
const MOST_INTERRUPTIONS = 3;
const VERIFY_FAILURES = { inAll: 10, unchanged: 3 };
const NOT_SENT_BACK = { signOff: 0, commit: 0, result: 0 };

/** Whether the attempt ended before the agent could give its answer. */
export function isCutShort({ how }: Ending): boolean {
  return ['limit', 'outage', 'interruption', 'dud'].includes(how);
}

/** What follows an attempt, and the count of setbacks with this one in it. `changed` is whether it changed the project. */
export function afterAttempt(
  job: StartedJob,
  ending: Ending,
  now: number,
  changed = false,
): { next: Next; setbacks: Run['setbacks'] } {
  // Mishaps that lie hours of work apart do not add up to a job that is stuck.
  const progressed = changed && (isCutShort(ending) || ending.how === 'more');
  const before = { ...job.run.setbacks, ...(progressed && { outage: 0, dud: 0, idle: 0, ...NOT_SENT_BACK }) };
  const idle = ending.how === 'more' ? (ending.changed ? 0 : before.idle + 1) : before.idle;
  const setbacks = { ...before, idle, outage: ending.how === 'outage' ? before.outage : 0 };
  if (ending.how === 'limit' || ending.how === 'outage' || ending.how === 'interruption' || ending.how === 'dud') {
    setbacks[ending.how] += 1;
  }
  // A limit that another model gets round is not waited out.
  if (ending.how === 'limit' && fallsBack(job, ending.limit)) setbacks.limit = before.limit;
  if (ending.how === 'unfinished') setbacks[ending.lack] += 1;
  if (ending.how === 'unverified') {
    setbacks.verify += 1;
    setbacks.sameVerify = ending.changed ? 1 : before.sameVerify + 1;
  }
  if ('changed' in ending && ending.changed) Object.assign(setbacks, NOT_SENT_BACK);
  return { next: follow({ ...job, run: { ...job.run, setbacks } }, ending, now), setbacks };
}

function follow(job: StartedJob, ending: Ending, now: number): Next {
  const { setbacks } = job.run;
  const { maxRetries, retryDelay } = job.terms;
  const again = (delay = 0): Next => waitUntil(job, now + delay, ending.why);
  switch (ending.how) {
    case 'limit': {
      const { limit } = ending;
      if (fallsBack(job, limit)) return waitUntil(job, now, ending.why, limit);
      if (!waitingHelps(limit))
        return finish('blocked', `It hit a ${describeLimit(limit)} that waiting will not lift.`);
      if (setbacks.limit > maxRetries) {
        return finish(
          'halted',
          `It has waited out ${count(maxRetries, 'further limit')}, the most allowed, and hit another.`,
        );
      }
      return waitUntil(job, retryTime(limit, job.terms, setbacks.limit, now), ending.why, limit);
    }
    case 'outage':
      if (setbacks.outage > MOST_OUTAGES)
        return finish('failed', `It gave up after ${setbacks.outage} tries: ${ending.why}`);
      return again(Math.min(retryDelay * 2 ** (setbacks.outage - 1), LONGEST_BACK_OFF));
    case 'interruption':
      return setbacks.interruption > MOST_INTERRUPTIONS
        ? finish('failed', `It was interrupted ${setbacks.interruption} times; the last time, ${ending.why}.`)
        : again();
    case 'dud':
      return setbacks.dud > 1 ? finish('failed', `It was tried twice in vain: ${ending.why}.`) : again();
    case 'more':
      return setbacks.idle > 1 ? finish('halted', 'Two attempts in a row changed nothing.') : again();
    case 'unfinished':
      return setbacks[ending.lack] > 1 ? finish('blocked', `Though sent back once, ${ending.why}.`) : again();
    case 'unverified':
      if (setbacks.sameVerify >= VERIFY_FAILURES.unchanged)
        return finish('blocked', `${ending.why}, ${setbacks.sameVerify} times in a row with nothing changed.`);
      return setbacks.verify >= VERIFY_FAILURES.inAll
        ? finish('blocked', `${ending.why}. It has not passed in ${setbacks.verify} tries.`)
        : again();
    default:
      return finish(ending.how, ending.why);
  }
}
