import { isTask } from '../../jobs/decide/turn.ts';
import { recordEvent } from '../../jobs/events.ts';
import type { Job } from '../../jobs/job.ts';
import { promiseNotification } from '../../jobs/notification.ts';
import { liveJobOf } from '../../jobs/session-job.ts';
import { readNote, writeNote } from '../../jobs/session-notes.ts';
import { deleteJob, hasEnded, readJob, saveJob } from '../../jobs/store.ts';
import { markUnread } from '../../jobs/unread.ts';
import { readVerdict, writeVerdict } from '../../jobs/verdict.ts';
import type { Environment } from '../../run/environment.ts';
import { saveEnvironment } from '../../run/environment.ts';
import { schedulerNamed } from '../../schedulers/choose.ts';
import { timerOf } from '../../schedulers/timer.ts';
import { jobDir, sessionFile } from '../../state/paths.ts';
import { SECOND } from '../../system/clock.ts';
import { Failure, messageOf } from '../../system/errors.ts';
import { type Hold, readHold } from '../../system/keep-awake.ts';
import { withLock } from '../../system/lock.ts';
import { waitFor } from '../../system/wait.ts';
import { endJob } from '../end/end-job.ts';
import { joinQueue, settleIn } from '../queue/join.ts';
import type { Draft } from './draft-job.ts';
import { preflight } from './preflight.ts';

// Arming takes two processes, since only a step can show that the scheduler is able to run the job:
//
//   armJob, where the user asked           confirmArmed, in the job's first step
//   saves the job and starts its timer
//   waits while it is `checking`           runs the preflight
//   makes it the session's job             waits while it is `confirming`
//   replies                                owes the user a notification of the end

/** `capped` names the night's cap that keeps a task from starting. */
export type Scheduled = Omit<Draft, 'env'> & { hold?: Hold; replaced?: string; dryRun?: boolean; capped?: string };

const CHECK_PATIENCE = 20 * SECOND;

/** Serialises everything that creates or replaces a session's job. */
export function withSessionLock<T>(sessionId: string, work: () => Promise<T>): Promise<T> {
  return withLock(sessionFile(sessionId, 'schedule'), work);
}

/**
 * Arms a drafted job in place of the session's live one, and waits for the check before bedtime. A job that cannot run
 * is a Failure and leaves nothing behind; the earlier job then stays. The caller holds the session's lock.
 */
export async function armJob(draft: Draft): Promise<Scheduled> {
  const { env, notes, fuse } = draft;
  let { job, ahead } = draft;
  const earlier = liveJobOf(job.session.id);
  if (earlier?.phase.state === 'running') {
    throw new Failure(
      `Job ${earlier.id} is working on this session now. Cancel it first: overtime-ctl cancel ${earlier.id}`,
    );
  }
  const scheduler = await schedulerNamed(job.scheduler);
  let checked: boolean;
  if (isTask(job)) ({ job, ahead } = await joinQueue(job, draft.place));
  try {
    saveJob({ ...job, arming: 'checking' });
    saveEnvironment(job, env);
    recordEvent(job.id, {
      type: 'wait',
      until: job.dueAt,
      why: job.origin === 'asked' ? `you ${job.queue ? 'queued' : 'scheduled'} it` : 'a limit was detected',
    });
    await scheduler.arm(timerOf(job));
    const isChecked = (): boolean => readJob(job.id).arming !== 'checking';
    checked = await waitFor(() => isChecked() || hasEnded(job.id), CHECK_PATIENCE, 5);
    const refusal = !isChecked() && readVerdict(job.id);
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
    isTask(job) ? settleIn(job) : waitFor(() => readHold(jobDir(job.id)) ?? hasEnded(job.id), 5 * SECOND),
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
    ahead,
    replaced: earlier?.id,
  };
}

/**
 * Returns the job, armed unless it was stopped meanwhile. If `armJob` was killed before it made this the session's job,
 * nobody has been told of it and a second may be made, so it must not run.
 */
export async function confirmArmed(job: Job, env: Environment, stop: AbortSignal): Promise<Job> {
  const { id, session } = job;
  const adopted = (): boolean => readNote(session.id, 'job')?.id === id;
  if (job.arming !== 'confirming') {
    await preflight(job, env).catch((error: unknown) => {
      // `armJob` shows a refusal itself, unless it has stopped waiting for one.
      if (adopted()) promiseNotification(id);
      throw error;
    });
    saveJob({ ...job, arming: 'confirming' });
  }

  const interrupted = (): boolean => stop.aborted || hasEnded(id);
  await waitFor(() => adopted() || interrupted(), 5 * SECOND);
  if (!adopted() && interrupted()) return job;
  // A slow command still holds the session's lock, and a dead one has lost it.
  if (!adopted() && !(await withSessionLock(session.id, async () => adopted()))) {
    const reason = 'The command that was scheduling it was cut short, so it will not run.';
    writeVerdict(id, { state: 'failed', at: Date.now(), reason });
  }
  const armed = { ...job, arming: undefined };
  saveJob(armed);
  promiseNotification(id);
  return armed;
}
