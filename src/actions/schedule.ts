import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { recordEvent } from '../jobs/events.ts';
import { jobDir, jobFile } from '../jobs/files.ts';
import type { Job } from '../jobs/job.ts';
import { entryOfSession, liveJobOf } from '../jobs/session-job.ts';
import { readNote, writeNote } from '../jobs/session-notes.ts';
import { deleteJob, hasEnded, saveJob } from '../jobs/store.ts';
import { markUnread } from '../jobs/unread.ts';
import { readVerdict } from '../jobs/verdict.ts';
import { saveEnvironment } from '../run/environment.ts';
import { schedulerNamed } from '../schedulers/choose.ts';
import { SECOND } from '../system/clock.ts';
import { Failure, messageOf } from '../system/errors.ts';
import { sessionDir } from '../system/folders.ts';
import { type Hold, readHold } from '../system/keep-awake.ts';
import { withLock } from '../system/lock.ts';
import { waitFor } from '../system/wait.ts';
import { endJob } from './cancel.ts';
import { type Draft, draftJob, type JobRequest } from './draft-job.ts';
import { timerOf } from './timer.ts';

export type Scheduled = { job: Job; hold?: Hold; notes: string[]; replaced?: string; dryRun?: boolean };

const CHECK_PATIENCE = 20 * SECOND;

export async function scheduleJob(request: JobRequest, dryRun = false): Promise<Scheduled> {
  // A run may have carried the conversation on in a copy, and going back to the original would drop that work.
  const carried = readNote(request.session.id, 'handover') && entryOfSession(request.session.id)?.job?.run?.session;
  const draft = await draftJob({ ...request, session: carried || request.session }, Date.now());
  if (dryRun) return { job: draft.job, notes: draft.notes, dryRun };
  const scheduled = await withSessionLock(draft.job.session.id, () => armJob(draft));
  if (!carried || carried.id === request.session.id) return scheduled;
  writeNote(request.session.id, 'job', { id: draft.job.id });
  return scheduled;
}

/** Serialises everything that creates or replaces a session's job. */
export function withSessionLock<T>(sessionId: string, work: () => Promise<T>): Promise<T> {
  return withLock(join(sessionDir(sessionId), 'schedule'), work);
}

/**
 * Arms a drafted job in place of the session's live one, and waits for the check before bedtime. A job that cannot run
 * is a Failure and leaves nothing behind; the earlier job then stays. The caller holds the session's lock.
 */
export async function armJob({ job, env, notes }: Draft): Promise<Scheduled> {
  const earlier = liveJobOf(job.session.id);
  if (earlier?.phase.state === 'running') {
    throw new Failure(
      `Job ${earlier.id} is working on this session now. Cancel it first: overtime-ctl cancel ${earlier.id}`,
    );
  }
  const scheduler = await schedulerNamed(job.scheduler);
  let checked: boolean;
  try {
    saveJob(job);
    saveEnvironment(job.id, env);
    recordEvent(job.id, {
      type: 'wait',
      until: job.dueAt,
      why: job.origin === 'asked' ? 'you scheduled it' : 'a limit was detected',
    });
    await scheduler.arm(timerOf(job));
    checked = await waitFor(() => existsSync(jobFile(job.id, 'checked')) || hasEnded(job.id), CHECK_PATIENCE);
    const refusal = !existsSync(jobFile(job.id, 'checked')) && readVerdict(job.id);
    if (refusal) throw new Failure(refusal.reason);
  } catch (error) {
    await endJob(job.id, 'failed', messageOf(error)).catch(() => scheduler.disarm(job.id));
    deleteJob(job.id);
    throw new Failure(`Not scheduled. ${messageOf(error)}`);
  }

  writeNote(job.session.id, 'job', { id: job.id });
  markUnread(job.id, job.tree.top);
  if (earlier) await endJob(earlier.id, 'superseded', `Job ${job.id} replaced it.`);
  const [hold, caveats] = await Promise.all([
    waitFor(() => readHold(jobDir(job.id)) ?? hasEnded(job.id), 5 * SECOND),
    scheduler.caveats(),
  ]);
  const unchecked = checked
    ? []
    : ['The check that the run can start has not finished. Look again with `overtime-ctl status`.'];
  return {
    job,
    hold: typeof hold === 'object' ? hold : undefined,
    notes: [...notes, ...unchecked, ...caveats],
    replaced: earlier?.id,
  };
}
