import { isTask, type Task } from '../../jobs/decide/turn.ts';
import type { Job } from '../../jobs/job.ts';
import { liveJobOf, successorOf } from '../../jobs/session-job.ts';
import { writeNote } from '../../jobs/session-notes.ts';
import { readVerdict } from '../../jobs/verdict.ts';
import { hasConversation } from '../queue/conversation.ts';
import { nightCapOn } from '../queue/night-caps.ts';
import { armJob, type Scheduled, withSessionLock } from './arm.ts';
import { draftJob, type JobRequest } from './draft-job.ts';

/** `amend` sees the job before it is armed. */
export async function scheduleJob(
  request: JobRequest,
  dryRun = false,
  amend = (job: Job): Job => job,
): Promise<Scheduled> {
  // Going back to a session that a run has left for a copy would drop that run's work.
  const session = successorOf(request.session);
  const earlier = liveJobOf(session.id);
  const kept = earlier?.origin === 'asked' ? optionsOf(earlier, request.when ?? Date.now()) : {};
  const given = Object.fromEntries(Object.entries(request).filter(([, value]) => value !== undefined));
  const draft = await draftJob({ ...request, ...kept, ...given, session }, Date.now());
  if (dryRun) return { job: draft.job, notes: draft.notes, fuse: draft.fuse, ahead: draft.ahead, dryRun };
  const scheduled = await withSessionLock(session.id, () => armJob({ ...draft, job: amend(draft.job) }));
  if (session.id !== request.session.id) writeNote(request.session.id, 'job', { id: draft.job.id });
  return { ...scheduled, capped: nightCapOn(scheduled.job, Date.now()) };
}

/** A job's options, for one that takes its place and starts at `start`. A new time must not silently lift a cap. */
export function optionsOf(job: Job, start: number): Partial<JobRequest> {
  const { task, terms } = job;
  const { budgets, until = 0, reserve, onFailure, sandbox, verify, fallbackModel, allow, confine, writable } = terms;
  return {
    ...(isTask(job) && requeued(job)),
    task: task.given ? task.text : undefined,
    until: until > start ? until : undefined,
    namedBudget: terms.namedBudget,
    ...{ verify, fallbackModel, allow, confine, writable, lid: terms.lid },
    ...{ reserve, onFailure, sandbox, budgets: budgets.length > 0 ? budgets : undefined },
  };
}

/** A task goes on at the front of the queue. After a cap, its night's caps count anew. */
function requeued(task: Task): Partial<JobRequest> {
  const { id, queue, run, branch, project, setup } = task;
  const { launch, addedDirs, billing, model, effort } = setup;
  const night = readVerdict(id)?.state === 'halted' ? `after-${id}` : queue.night;
  const place = { first: true, night, after: run ? undefined : queue.after, here: !branch?.worktree };
  if (hasConversation(task)) return { queue: place };
  return { queue: place, fresh: { folder: project, launch, addedDirs, billing, model, effort } };
}
