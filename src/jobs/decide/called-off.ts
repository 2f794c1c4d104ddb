import { readBuiltInWait } from '../../claude/transcript/activity.ts';
import { SECOND } from '../../system/clock.ts';
import type { Job } from '../job.ts';
import { readNote } from '../session-notes.ts';
import { writeVerdict } from '../verdict.ts';
import type { Situation } from './situation.ts';

const EXIT_GRACE = 10 * SECOND;

type Signs = Pick<Situation, 'clearedAt' | 'builtInWait' | 'exitedAt'>;

/** How the user has shown that they want no automatic resume, and from when that is certain. */
export function callOff(
  job: Job,
  { clearedAt, builtInWait, exitedAt }: Signs,
): { reason: string; from: number } | undefined {
  // An automatic job has a named time once the user has started it by hand.
  if (job.origin !== 'automatic' || job.run || job.namedWhen) return undefined;
  if (clearedAt && clearedAt >= (job.limit?.at ?? job.createdAt))
    return { reason: 'You cleared the conversation.', from: 0 };
  if (builtInWait?.state !== 'cancelled') return undefined;
  // Ctrl-C cancels the wait on the way out, which is not a wish to drop the work.
  const from = builtInWait.at + EXIT_GRACE;
  if (exitedAt && exitedAt >= builtInWait.at && exitedAt <= from) return undefined;
  return { reason: "You cancelled Claude Code's automatic continue.", from };
}

/**
 * Ends a waiting job that has been called off. No hook fires on Esc, so whatever is about to show the job asks first,
 * and never promises a resume that will not come. The lock goes with the verdict, and the rest at the next sweep.
 */
export function endIfCalledOff(job: Job, now: number): boolean {
  if (job.origin !== 'automatic' || job.run || job.phase.state !== 'waiting') return false;
  const { id, transcript } = job.session;
  const off = callOff(job, { builtInWait: readBuiltInWait(transcript), ...departures(id) });
  return (
    off !== undefined && now >= off.from && writeVerdict(job.id, { state: 'cancelled', at: now, reason: off.reason })
  );
}

export function departures(sessionId: string): Pick<Signs, 'clearedAt' | 'exitedAt'> {
  return { clearedAt: readNote(sessionId, 'cleared')?.at, exitedAt: readNote(sessionId, 'exited')?.at };
}
