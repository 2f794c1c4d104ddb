import { readHalt } from '../budget/budget.ts';
import { retryTime } from '../jobs/decide/next.ts';
import type { StruckLimit } from '../jobs/job.ts';
import { entryOfSession } from '../jobs/session-job.ts';
import { readNote } from '../jobs/session-notes.ts';
import { describeLimit, waitingHelps } from '../limits/limit.ts';
import type { Settings } from '../settings/table.ts';
import { SECOND } from '../system/clock.ts';
import { count } from '../system/text.ts';

export type Plan = { do: 'resume'; at: number } | { do: 'nothing'; why?: string };

/** An automatic job stands by for at least a minute past its time. */
const OWN_TURN = 45 * SECOND;

/** Whether the wrapper resumes after this limit, and when. `resumes` is how often it has since the user last sent a prompt. */
export function planFor(
  limit: StruckLimit,
  sessionId: string | undefined,
  resumes: number,
  settings: Settings,
  now: number,
): Plan {
  if (limit.kind === 'backoff' && !limit.resetsAt) return { do: 'nothing' };
  const why = obstacle(limit, resumes, settings) ?? (sessionId && othersClaim(sessionId, limit, now));
  if (why) return { do: 'nothing', why };
  return { do: 'resume', at: retryTime(limit, settings, resumes, limit.at) };
}

function obstacle(
  limit: StruckLimit,
  resumes: number,
  settings: Settings & { unreadable?: boolean },
): string | undefined {
  const { maxRetries, unreadable } = settings;
  if (unreadable) return 'a setting cannot be read, as `overtime-ctl config` explains';
  if (limit.kind !== 'backoff' && !waitingHelps(limit)) return `waiting will not lift the ${describeLimit(limit)}`;
  return resumes > maxRetries ? `it was resumed ${count(resumes, 'time')} in a row, the most allowed` : undefined;
}

function othersClaim(sessionId: string, limit: StruckLimit, now: number): string | undefined {
  if (readNote(sessionId, 'handover')) return 'a job has taken this conversation over';
  const halt = readHalt(sessionId);
  if (halt) return halt.cap === 'loop' ? 'the session was halted in a loop' : "the session's budget is spent";
  if ((readNote(sessionId, 'cancelled')?.at ?? 0) >= limit.at) return 'you cancelled the resume';
  const { job, verdict } = entryOfSession(sessionId) ?? {};
  if (verdict) return verdict.state === 'cancelled' && verdict.at >= limit.at ? 'you cancelled the resume' : undefined;
  if (!job) return undefined;
  const late = now > job.dueAt + OWN_TURN && job.dueAt > limit.at;
  return job.origin === 'asked' || job.phase.state === 'running' || late ? `job ${job.id} will do it` : undefined;
}
