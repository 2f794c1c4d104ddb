import { fallsBack } from '../../jobs/decide/fallback.ts';
import { liftTime } from '../../jobs/decide/next.ts';
import { recordEvent } from '../../jobs/events.ts';
import type { StartedJob } from '../../jobs/job.ts';

/** Before each attempt: on to the fallback model while the session's own is at its limit, and back afterwards. */
export function chooseModel(job: StartedJob, now: number): StartedJob {
  const { id, limit, terms, run } = job;
  const until = limit && fallsBack(job, limit) ? liftTime(limit, terms.buffer, run.setbacks.limit) : run.fallbackUntil;
  const fallbackUntil = until !== undefined && until > now ? until : undefined;
  if (fallbackUntil && !run.fallbackUntil && terms.fallbackModel)
    recordEvent(id, { type: 'fallback', model: terms.fallbackModel });
  return { ...job, run: { ...run, fallbackUntil } };
}
