import { mendGit } from '../../checkpoint/mend.ts';
import { inspect } from '../../git/repository.ts';
import { removeSandboxLeftovers } from '../../git/sandbox.ts';
import { announce } from '../../jobs/announce.ts';
import { asContender, contenders } from '../../jobs/contenders.ts';
import { afterAttempt, type Ending } from '../../jobs/decide/after-attempt.ts';
import type { Next } from '../../jobs/decide/next.ts';
import { aheadOf, rivalOf } from '../../jobs/decide/turn.ts';
import { recordEvent } from '../../jobs/events.ts';
import type { Job, StartedJob } from '../../jobs/job.ts';
import { isParked } from '../../jobs/parking.ts';
import { readReplies } from '../../jobs/replies.ts';
import { allEntries, hasEnded, saveJob } from '../../jobs/store.ts';
import { attempt } from '../../run/attempt.ts';
import type { Environment } from '../../run/environment.ts';
import { pulseOf } from '../../schedulers/timer.ts';
import { stateFile } from '../../state/paths.ts';
import { SECOND } from '../../system/clock.ts';
import { messageOf } from '../../system/errors.ts';
import { withLock } from '../../system/lock.ts';
import { stopMarked } from '../../system/processes.ts';
import { closeAbandonedMove, recordMove } from '../../undo/record.ts';
import { stopRun } from '../end/end-job.ts';
import { preflight } from '../schedule/preflight.ts';
import { prepareRun, saveWork } from './prepare-run.ts';

/** The job as it now is, and what follows. Nothing follows if the decision is to be taken afresh. */
export type Progress = { job: Job; next?: Next };

/** One attempt, from claiming the work tree to knowing what comes after it. */
export async function runJob(due: Job, on: 'session' | 'copy', env: Environment, stop: AbortSignal): Promise<Progress> {
  const claimed = await claimTree(due);
  if (!claimed) return { job: due };
  await evictEnded(claimed);
  if (!claimed.run) await preflight(claimed, env);
  const prepared = await prepareStoppably(claimed, on, env, stop);
  // A checkpoint that was stopped has not failed.
  if ('do' in prepared) return { job: claimed, next: stop.aborted ? undefined : prepared };

  let job: StartedJob = {
    ...prepared,
    run: { ...prepared.run, attempts: prepared.run.attempts + 1, endedAt: undefined },
  };
  const beat = (): void => {
    job = { ...job, phase: { state: 'running', seenAt: Date.now() } };
    saveJob(job);
  };
  recordEvent(job.id, { type: 'run', attempt: job.run.attempts, sessionId: job.run.session.id });
  beat();
  const told = job.run.attempts === 1 && announce('resumed', job.project, job.task.summary);

  let beatAt = Date.now();
  const why = due.phase.state === 'waiting' ? due.phase.why : undefined;
  const mustStop = (): Ending | undefined => {
    // So that the log blanks a new reply's secrets when the agent repeats them.
    readReplies(job.id);
    if (Date.now() - beatAt > pulseOf(job)) {
      beatAt = Date.now();
      beat();
    }
    if (hasEnded(job.id)) return { how: 'interruption', why: 'it was cancelled' };
    return stop.aborted ? { how: 'interruption', why: 'the system stopped it, as at logout' } : undefined;
  };
  const { ending, run, changed } = await recordMove(job, 'attempt', env, (unsaved, doings) => {
    // The guard reads them from the record.
    job = { ...job, run: { ...job.run, unsaved, unsavedAt: Date.now() } };
    beat();
    return attempt(job, env, why, mustStop, doings);
  });
  await told;
  return conclude({ ...job, run }, ending, env, changed);
}

/** A step that finds its job `running` knows that the last one died, and perhaps left its `claude` alive. */
export async function recover(job: Job, env: Environment): Promise<Progress> {
  await stopRun(job.id);
  if (job.terms.sandbox) await removeSandboxLeftovers(job.project, env);
  const { run, phase } = job;
  const seenAt = phase.state === 'waiting' ? job.dueAt : phase.seenAt;
  await mendGit(job.project, env, seenAt);
  await closeAbandonedMove(job, env);
  if (!run || run.endedAt) return { job: { ...job, dueAt: seenAt, phase: { state: 'waiting' } } };
  const ending: Ending = { how: 'interruption', why: 'overtime itself was killed, or the machine went down' };
  return conclude({ ...job, run }, ending, env, false, seenAt);
}

/** `at` is when the attempt was last known to be alive, so that a long power cut counts as lateness. */
async function conclude(
  job: StartedJob,
  ending: Ending,
  env: Environment,
  changed: boolean,
  at = Date.now(),
): Promise<Progress> {
  recordEvent(job.id, { type: 'run-end', why: ending.why }, at);
  if (ending.how === 'limit' || ending.how === 'halted') {
    await saveWork(job, ending.how === 'limit' ? 'a run hit a limit' : 'a run was halted', env).catch(
      (error: unknown) => recordEvent(job.id, { type: 'warning', text: `The snapshot failed: ${messageOf(error)}` }),
    );
  }
  const now = Date.now();
  const position = await inspect(job.project, env).catch(() => undefined);
  // After a long absence the tree may be the user's again, and is not ours to vouch for.
  const ours = position && now - at < job.terms.catchUp;
  const tree = ours ? { ...job.tree, branch: position.branch, head: position.head, at: now } : job.tree;
  const { next, setbacks } = afterAttempt(job, ending, at, changed);
  return { job: { ...job, tree, run: { ...job.run, setbacks, endedAt: now } }, next };
}

/** Git and its hooks get the run's mark, so that none outlives the job, and a hanging one cannot hold up a cancel. */
async function prepareStoppably(
  job: Job,
  on: 'session' | 'copy',
  env: Environment,
  stop: AbortSignal,
): Promise<StartedJob | Next> {
  let patience: NodeJS.Timeout | undefined;
  const hurry = (): void => {
    patience = setTimeout(() => stopMarked(job.id, SECOND), 3 * SECOND);
  };
  stop.addEventListener('abort', hurry);
  try {
    return await prepareRun(job, on, { ...env, OVERTIME_JOB: job.id }, Date.now());
  } finally {
    stop.removeEventListener('abort', hurry);
    clearTimeout(patience);
  }
}

/** A cancelled job frees its work tree and its turn at once, while its `claude` may take some seconds to go. */
async function evictEnded({ tree, queue }: Job): Promise<void> {
  for (const { id, job, verdict } of allEntries()) {
    const inTheWay = job?.tree.top === tree.top || (queue && job?.queue);
    if (verdict && inTheWay && job?.run && !job.run.endedAt) await stopRun(id);
  }
}

function claimTree(job: Job): Promise<Job | undefined> {
  return withLock(stateFile('claim'), () => {
    const [live, now] = [contenders(), Date.now()];
    if (rivalOf(job, live, now) || aheadOf(asContender(job), live, now)) return undefined;
    if (hasEnded(job.id) || isParked(job.id)) return undefined;
    const claimed: Job = { ...job, phase: { state: 'running', seenAt: Date.now() } };
    saveJob(claimed);
    return claimed;
  });
}
