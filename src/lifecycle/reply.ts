import { latestOf } from '../jobs/branch.ts';
import { type Next, waitUntil } from '../jobs/decide/next.ts';
import { recordEvent } from '../jobs/events.ts';
import { currentSession, type Job } from '../jobs/job.ts';
import { addReply, hasUnheardReply } from '../jobs/replies.ts';
import { liveJobOf } from '../jobs/session-job.ts';
import { findEntry, hasEnded, readEntry, readJob } from '../jobs/store.ts';
import { writeVerdict } from '../jobs/verdict.ts';
import { jobFile } from '../state/paths.ts';
import { Misuse } from '../system/errors.ts';
import { withLock } from '../system/lock.ts';
import type { Scheduled } from './schedule/arm.ts';
import { describeSchedule } from './schedule/describe-job.ts';
import { startAgain } from './schedule/start.ts';

/** `job` has the reply. It is `anew` if the one that was named had stopped. */
export type Replied = { job: Job; anew?: Scheduled };

/** Claude Code passes on 10,000 characters from a hook. */
const LONGEST_REPLY = 9000;

/** Gives the text to the job that now has this one's conversation. One that has stopped goes on at once. */
export async function replyTo(prefix: string, typed: string): Promise<Replied> {
  const text = typed.trim();
  if (!text) throw new Misuse(`The reply is empty. Put it after the id, or go on without one: overtime-ctl start ID`);
  if (text.length > LONGEST_REPLY)
    throw new Misuse('The reply is over 9,000 characters. Put the text in a file and name that.');
  const named = findEntry(prefix);
  for (;;) {
    const id = holderOf(named.id);
    const replied = await withLock(jobFile(id, 'replying'), async (): Promise<Replied | undefined> => {
      // Another reply has started it meanwhile.
      if (holderOf(named.id) !== id) return undefined;
      if (hasEnded(id)) return startAgain(readJob(id), text).then((anew) => ({ job: anew.job, anew }));
      const job = readJob(id);
      addReply(id, text);
      return { job };
    });
    if (replied) return replied;
  }
}

export function describeReply({ job, anew }: Replied, width?: number): string {
  const { id, phase, continues } = job;
  const watch = `Watch:  overtime-ctl logs -f ${id}`;
  if (anew) {
    const terms = describeSchedule(anew, `overtime-ctl cancel ${id}`, Date.now(), width);
    return anew.capped
      ? `Job ${continues} has your reply.\n${terms}`
      : `Job ${continues} goes on with your reply.\n${terms}\n${watch}`;
  }
  return phase.state === 'running'
    ? `Job ${id} gets your reply at its next step.\n${watch}`
    : `Job ${id} gets your reply when it starts. To start it now: overtime-ctl start ${id}`;
}

/** Writes a step's verdict, unless a reply has come too late for the agent's last step. Then it returns what follows. */
export function endUnlessReplied(job: Job, { as, reason }: Next & { do: 'finish' }): Promise<Next | undefined> {
  const { id, phase, run } = job;
  return withLock(jobFile(id, 'replying'), () => {
    if (hasUnheardReply(id) && !hasEnded(id)) {
      const agentStopped = phase.state === 'running' && run?.endedAt && (as === 'done' || as === 'blocked');
      const next = agentStopped ? waitUntil(job, Date.now(), 'you replied') : undefined;
      if (next?.do === 'wait') return next;
      const text = `It ended before your reply reached the agent. To go on with that reply: overtime-ctl start ${id}`;
      recordEvent(id, { type: 'warning', text });
    }
    writeVerdict(id, { state: as, at: Date.now(), reason });
    return undefined;
  });
}

function holderOf(id: string): string {
  const latest = latestOf(readEntry(id));
  return (latest.job && liveJobOf(currentSession(latest.job).id)?.id) ?? latest.id;
}
