import { accessSync, constants, existsSync, rmSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { configEnv, DURABLE } from '../../git/environment.ts';
import { decide } from '../../jobs/decide/decide.ts';
import { finish, type Next } from '../../jobs/decide/next.ts';
import { recordEvent } from '../../jobs/events.ts';
import type { Job } from '../../jobs/job.ts';
import { isNotificationPending } from '../../jobs/notification.ts';
import { isParked } from '../../jobs/parking.ts';
import { storageFault } from '../../jobs/storage-fault.ts';
import { hasEnded, isJobId, readJob, saveJob } from '../../jobs/store.ts';
import { type FinalState, writeVerdict } from '../../jobs/verdict.ts';
import { readEnvironment } from '../../run/environment.ts';
import { schedulerNamed } from '../../schedulers/choose.ts';
import { pulseOf, timerOf } from '../../schedulers/timer.ts';
import { jobDir, jobFile } from '../../state/paths.ts';
import { MINUTE, SECOND } from '../../system/clock.ts';
import { Failure, Misuse } from '../../system/errors.ts';
import { cleanUpAndNotify, forgetEnvironment, stopRun } from '../end/end-job.ts';
import { underNightCaps } from '../queue/night-caps.ts';
import { passTurn, stopQueue, waitInLine } from '../queue/turns.ts';
import { endUnlessReplied } from '../reply.ts';
import { confirmArmed } from '../schedule/arm.ts';
import { observe } from './observe.ts';
import { withinProject } from './prepare-run.ts';
import { replacement } from './replaced.ts';
import { type Progress, recover, runJob } from './run-job.ts';

/** A timer that ticks while its step runs is lost, so this close to the due time the step stays. */
const STAY_WITHIN = MINUTE;
const LOOK_EVERY = 2 * SECOND;

/**
 * The one thing that a scheduler starts, at any time and any number of times. It returns when the job has ended, when
 * its time is far off, or when `stop` is raised. Recovery after a crash is this same path.
 */
export async function step(id: string, stop: AbortSignal): Promise<void> {
  if (!isJobId(id))
    throw new Misuse(`${JSON.stringify(id)} is not a job's id. \`overtime-ctl list --all\` shows them.`);
  if (!existsSync(jobDir(id))) return;
  try {
    if (!hasEnded(id) && !isParked(id)) await advance(readJob(id), stop);
  } catch (error) {
    // Anything else is a bug or a passing fault, which the scheduler retries a few times.
    const cause = error instanceof Failure ? error.message : storageFault(error);
    if (stop.aborted || cause === undefined) throw error;
    await stopRun(id);
    // On a full disk this makes room for the verdict.
    forgetEnvironment(id);
    end(id, 'failed', cause);
  }
  if (hasEnded(id)) await cleanUpAndNotify(id);
  else if (!stop.aborted) await passTurn(Date.now(), id);
}

async function advance(stored: Job, stop: AbortSignal): Promise<void> {
  const { id, setup } = stored;
  const inherited = readEnvironment(stored);
  const env = { ...inherited, ...configEnv(inherited, DURABLE) };
  const bounded = await withinProject(stored, env);
  process.env.CLAUDE_CONFIG_DIR = setup.configDir;
  // Or a job whose folder has turned read-only would wait out its time, only to fail then.
  accessSync(jobDir(id), constants.W_OK);
  const found = isNotificationPending(id) ? bounded : await confirmArmed(bounded, env, stop);

  let { job, next }: Progress = found.phase.state === 'running' ? await recover(found, env) : { job: found };
  // A crash may have come between saving a new time and telling the scheduler.
  let armedFor = found.phase.state === 'waiting' && !found.phase.why ? found.dueAt : undefined;
  const rearm = async (dueAt = job.dueAt): Promise<void> => {
    // A mere look at the queue is no reason to wake the machine.
    const timer = { ...timerOf({ ...job, dueAt }), wake: job.terms.wake && dueAt === job.dueAt };
    if (dueAt !== armedFor) await (await schedulerNamed(job.scheduler)).rearm(timer);
    armedFor = dueAt;
  };
  for (;;) {
    if (!next) {
      if (stop.aborted || hasEnded(id) || isParked(id)) return;
      job = underNightCaps(takeStartRequest(job));
      const replaced = replacement(job);
      next = replaced ? finish('superseded', replaced) : decide(job, await observe(job, env, Date.now()), Date.now());
    }
    if (next.do === 'run') {
      await rearm();
      ({ job, next } = await runJob(job, next.on, env, stop));
      continue;
    }
    if (next.do === 'stop') return stopQueue(job, next.reason);
    if (next.do === 'queue') {
      const lookAt = await waitInLine(job);
      if (lookAt) return isParked(id) ? undefined : rearm(lookAt);
      next = undefined;
      continue;
    }
    job = record(job, next, Date.now());
    if (next.do === 'finish') {
      next = await endUnlessReplied(job, next);
      if (!next) return;
      continue;
    }
    if (hasEnded(id)) return;
    await rearm();
    const pause = next.do === 'wait' ? next.until - Date.now() : LOOK_EVERY;
    if (pause > STAY_WITHIN) return;
    // Short naps, because Node's timers stand still while the machine sleeps.
    await sleep(Math.min(Math.max(pause, 0), LOOK_EVERY), undefined, { signal: stop }).catch(() => {});
    next = undefined;
  }
}

function takeStartRequest(job: Job): Job {
  const request = jobFile(job.id, 'start-now');
  if (!existsSync(request)) return job;
  const started: Job = {
    ...job,
    dueAt: Date.now(),
    namedWhen: true,
    phase: { state: 'waiting', why: 'you started it' },
  };
  saveJob(started);
  rmSync(request);
  return started;
}

/** Saves what has been decided, and adds it to the timeline if it is news. */
function record(job: Job, next: Exclude<Next, { do: 'run' | 'queue' | 'stop' }>, now: number): Job {
  const { id, phase } = job;
  let changed = job;
  if (next.do === 'watch') {
    const same = phase.state === 'watching' && phase.why === next.why;
    if (same && now - phase.seenAt < pulseOf(job)) return job;
    if (!same) recordEvent(id, { type: 'watch', why: next.why });
    const since = phase.state === 'watching' ? phase.since : now;
    changed = { ...job, phase: { state: 'watching', why: next.why, since, seenAt: now } };
  } else if (next.do === 'wait') {
    const { until, why, limit } = next;
    if (!why && phase.state !== 'queued') return job;
    if (limit && limit.at !== job.limit?.at) recordEvent(id, { type: 'limit', ...limit }, limit.at);
    if (why && until > now) recordEvent(id, { type: 'wait', until, why });
    changed = { ...job, dueAt: until, limit: limit ?? job.limit, phase: { state: 'waiting', why } };
  }
  saveJob(changed);
  return changed;
}

function end(id: string, state: FinalState, reason: string): void {
  writeVerdict(id, { state, at: Date.now(), reason });
}
