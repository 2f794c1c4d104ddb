import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { recordEvent } from '../jobs/events.ts';
import { jobDir, jobFile } from '../jobs/files.ts';
import type { Job } from '../jobs/job.ts';
import { liveJobOf, successorOf } from '../jobs/session-job.ts';
import { writeNote } from '../jobs/session-notes.ts';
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

export type Scheduled = Omit<Draft, 'env'> & { hold?: Hold; replaced?: string; dryRun?: boolean };

const CHECK_PATIENCE = 20 * SECOND;

export async function scheduleJob(request: JobRequest, dryRun = false): Promise<Scheduled> {
  // Going back to a session that a run has left for a copy would drop that run's work.
  const session = successorOf(request.session);
  const earlier = liveJobOf(session.id);
  const kept = earlier?.origin === 'asked' ? optionsOf(earlier, request.when ?? Date.now()) : {};
  const given = Object.fromEntries(Object.entries(request).filter(([, value]) => value !== undefined));
  const draft = await draftJob({ ...request, ...kept, ...given, session }, Date.now());
  if (dryRun) return { job: draft.job, notes: draft.notes, fuse: draft.fuse, dryRun };
  const scheduled = await withSessionLock(session.id, () => armJob(draft));
  if (session.id !== request.session.id) writeNote(request.session.id, 'job', { id: draft.job.id });
  return scheduled;
}

/** A job's options, for one that takes its place and starts at `start`. A new time must not silently lift a cap. */
export function optionsOf({ task, terms }: Job, start: number): Partial<JobRequest> {
  const { budgets, until = 0, reserve, onFailure, sandbox, verify, fallbackModel, allow, confine, writable } = terms;
  return {
    task: task.given ? task.text : undefined,
    until: until > start ? until : undefined,
    namedBudget: terms.namedBudget,
    ...{ verify, fallbackModel, allow, confine, writable },
    ...{ reserve, onFailure, sandbox, budgets: budgets.length > 0 ? budgets : undefined },
  };
}

/** Serialises everything that creates or replaces a session's job. */
export function withSessionLock<T>(sessionId: string, work: () => Promise<T>): Promise<T> {
  return withLock(join(sessionDir(sessionId), 'schedule'), work);
}

/**
 * Arms a drafted job in place of the session's live one, and waits for the check before bedtime. A job that cannot run
 * is a Failure and leaves nothing behind; the earlier job then stays. The caller holds the session's lock.
 */
export async function armJob({ job, env, notes, fuse }: Draft): Promise<Scheduled> {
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
    saveEnvironment(job, env);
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
  const dropped =
    earlier?.task.given && earlier.task.text !== job.task.text
      ? [`It replaces the task "${earlier.task.summary}", which will not run.`]
      : [];
  return {
    job,
    hold: typeof hold === 'object' ? hold : undefined,
    notes: [...dropped, ...notes, ...unchecked, ...caveats],
    fuse,
    replaced: earlier?.id,
  };
}
