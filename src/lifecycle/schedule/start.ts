import { claudeDir } from '../../claude/config/folders.ts';
import { currentSession, type Job } from '../../jobs/job.ts';
import { type Entry, readJob } from '../../jobs/store.ts';
import { describeLoss, lostVariables } from '../../run/briefing/lost-secrets.ts';
import { type Environment, endedEnvironment, isPartOfLogin, neverStored } from '../../run/environment.ts';
import { schedulerNamed } from '../../schedulers/choose.ts';
import { jobFile } from '../../state/paths.ts';
import { Failure } from '../../system/errors.ts';
import { writeAtomic } from '../../system/files.ts';
import type { Scheduled } from './arm.ts';
import { optionsOf, scheduleJob } from './schedule.ts';

/** These lead to overtime's own files and to the user's present login session. */
const OF_THIS_SHELL = /^(HOME|XDG_(STATE_HOME|RUNTIME_DIR)|DBUS_SESSION_BUS_ADDRESS|SSH_AUTH_SOCK|TMPDIR)$/;

/** Has a live job go now. One that has ended is scheduled anew, with its own account and environment. */
export async function startJob({ id, state, verdict }: Entry): Promise<Scheduled | undefined> {
  const job = readJob(id);
  if (state === 'running') throw new Failure(`Job ${id} is already running. Watch it: overtime-ctl logs -f ${id}`);
  if (verdict) return again(job, Date.now());
  writeAtomic(jobFile(id, 'start-now'), '');
  await (await schedulerNamed(job.scheduler)).kick(id);
  return undefined;
}

async function again(job: Job, now: number): Promise<Scheduled> {
  const notes = adoptEnvironment(job);
  const live = { permissionMode: job.setup.permissionMode };
  const request = { ...optionsOf(job, now), session: currentSession(job), origin: job.origin, when: now, live };
  const scheduled = await scheduleJob(request);
  return { ...scheduled, notes: [...notes, ...scheduled.notes] };
}

/** Makes the job's environment this process's, from which a new job is drafted. Returns what the user should know. */
function adoptEnvironment(job: Job): string[] {
  const { id, setup } = job;
  const anew = `overtime-ctl schedule now --session ${currentSession(job).id}`;
  const env = endedEnvironment(id, process.env);
  if (!env) {
    if (claudeDir() !== setup.configDir) delete process.env.CLAUDE_CONFIG_DIR;
    // Unset where that will do: the variable also moves the file that holds the account.
    if (claudeDir() !== setup.configDir) process.env.CLAUDE_CONFIG_DIR = setup.configDir;
    Object.assign(process.env, { ...neverStored(setup), ...process.env });
    const loss = describeLoss(job, process.env as Environment);
    return [`Job ${id} has left no record of its environment, so the run has this shell's.`, ...(loss ? [loss] : [])];
  }
  const login = lostVariables(env).filter((name) => isPartOfLogin(name, setup.billing));
  if (login.length > 0) {
    throw new Failure(
      `Job ${id} logged in with ${login.join(', ')}, which this shell lacks or has another value for. Start it from a shell that has the same, or use this shell's account: ${anew}`,
    );
  }
  for (const name of Object.keys(process.env)) if (!OF_THIS_SHELL.test(name)) delete process.env[name];
  Object.assign(process.env, { ...env, ...process.env });
  const loss = describeLoss(job, env);
  return [`It has the environment of job ${id}. For this shell's instead: ${anew}`, ...(loss ? [loss] : [])];
}
