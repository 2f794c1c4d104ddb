import { endIfCalledOff } from '../jobs/decide/called-off.ts';
import { describeState } from '../jobs/outcome.ts';
import { unableTo } from '../jobs/powers.ts';
import { entryOfSession } from '../jobs/session-job.ts';
import { DAY, formatClock } from '../system/clock.ts';

/** A session's job in a few words, for the status line. An outcome shows for a day. */
export function jobHeadline(sessionId: string, now: number): string | undefined {
  const entry = entryOfSession(sessionId);
  if (!entry) return undefined;
  const { job, verdict } = entry;
  if (job && !verdict && endIfCalledOff(job, now)) return undefined;
  if (verdict) {
    const news = verdict.state !== 'cancelled' && verdict.state !== 'superseded' && now - verdict.at < DAY;
    return news ? `job ${describeState(entry)}` : undefined;
  }
  if (!job) return undefined;
  if (job.phase.state !== 'waiting') return `job ${job.phase.state}`;
  // Claude Code shows nothing that a hook says at the limit, so this is the one place in the terminal for it.
  const unable = unableTo(job);
  return `resumes ${formatClock(job.dueAt, now)}${unable ? ` but cannot ${unable}: /overtime allows it` : ''}`;
}
