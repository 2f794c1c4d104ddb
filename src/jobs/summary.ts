import { formatMoment } from '../system/clock.ts';
import { currentSession } from './job.ts';
import { outcomeOf, type Remedy, remedyOf } from './outcome.ts';
import { whyStopped } from './parking.ts';
import type { Entry, State } from './store.ts';

/** A job as `--json` and the tables show it. Times are ISO; a job whose record is unreadable has nulls. */
export type Summary = {
  id: string;
  state: State;
  dueAt: string | null;
  sessionId: string | null;
  project: string | null;
  task: string | null;
  /** Its own branch, if it has one. */
  branch?: string;
  origin?: string;
  scheduler?: string;
  /** Where its work is: the session, or the copy that the run made. */
  runSessionId?: string;
  endedAt?: string;
  reason?: string;
  /** Once it has ended: what that rests on, and what to do if it is not done. */
  outcome?: string;
  remedy?: Remedy;
};

export function summarize(entry: Entry): Summary {
  const { id, state, job, verdict } = entry;
  return {
    id,
    state,
    dueAt: job ? new Date(job.dueAt).toISOString() : null,
    sessionId: job?.session.id ?? null,
    project: job?.project ?? null,
    task: job?.task.summary ?? null,
    branch: job?.branch?.name,
    origin: job?.origin,
    scheduler: job?.scheduler,
    runSessionId: job?.run && currentSession(job).id,
    endedAt: verdict?.at ? new Date(verdict.at).toISOString() : undefined,
    reason: verdict?.reason ?? whyStopped(id) ?? (job && job.phase.state !== 'running' ? job.phase.why : undefined),
    outcome: outcomeOf(entry),
    remedy: remedyOf(entry),
  };
}

/** When it is due, or when it ended. */
export function momentOf({ id, state, endedAt, dueAt }: Summary, now: number): string {
  if (state === 'queued' && whyStopped(id)) return 'when started';
  if (state === 'queued' && Date.parse(dueAt ?? '') <= now) return 'in its turn';
  const at = endedAt ?? dueAt;
  return at ? formatMoment(Date.parse(at), now) : '-';
}
