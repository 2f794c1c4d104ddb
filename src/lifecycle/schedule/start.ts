import { claudeDir } from '../../claude/config/folders.ts';
import { recallSecrets } from '../../jobs/blanking.ts';
import { ownBranchName } from '../../jobs/branch.ts';
import { currentSession, type Job } from '../../jobs/job.ts';
import { addReply, readReplies, storeReply } from '../../jobs/replies.ts';
import { type Entry, readJob } from '../../jobs/store.ts';
import { describeLoss, lostVariables } from '../../run/briefing/lost-secrets.ts';
import { type Environment, endedEnvironment, isPartOfLogin, neverStored } from '../../run/environment.ts';
import { schedulerNamed } from '../../schedulers/choose.ts';
import { jobFile } from '../../state/paths.ts';
import { Failure } from '../../system/errors.ts';
import { writeAtomic } from '../../system/files.ts';
import { isWithin } from '../../system/paths.ts';
import { withWorktree } from '../../worktrees/make.ts';
import type { Scheduled } from './arm.ts';
import { optionsOf, scheduleJob } from './schedule.ts';

/** These lead to overtime's own files and to the user's present login session. */
const OF_THIS_SHELL = /^(HOME|XDG_(STATE_HOME|RUNTIME_DIR)|DBUS_SESSION_BUS_ADDRESS|SSH_AUTH_SOCK|TMPDIR)$/;

/** Has a live job go now. One that has ended is scheduled anew, with its own account and environment. */
export async function startJob({ id, state, verdict }: Entry): Promise<Scheduled | undefined> {
  const job = readJob(id);
  if (state === 'running') throw new Failure(`Job ${id} is already running. Watch it: overtime-ctl logs -f ${id}`);
  if (verdict) return startAgain(job);
  writeAtomic(jobFile(id, 'start-now'), '');
  await (await schedulerNamed(job.scheduler)).kick(id);
  return undefined;
}

/** Has an ended job go on now under a new id, in its conversation and on its branch, with `reply` if there is one. */
export async function startAgain(job: Job, reply?: string): Promise<Scheduled> {
  const now = Date.now();
  const notes = adoptEnvironment(job);
  // The conversation still holds them, and the agent may repeat one.
  recallSecrets(job.id);
  const live = { permissionMode: job.setup.permissionMode };
  const options = { ...optionsOf(job, now), branch: branchWishOf(job) };
  const request = { ...options, session: currentSession(job), origin: job.origin, when: now, live };
  const amend = (draft: Job): Job => {
    for (const earlier of readReplies(job.id)) storeReply(draft.id, earlier);
    if (reply) addReply(draft.id, reply);
    return { ...draft, ...inWorktreeOf(job, draft), continues: job.id };
  };
  const scheduled = await withWorktree(job, process.env, () => scheduleJob(request, false, amend));
  return { ...scheduled, notes: [...notes, ...scheduled.notes] };
}

/** A branch that has been made comes with the conversation. */
function branchWishOf({ id, branch }: Job): string | true | undefined {
  if (!branch || branch.base) return undefined;
  return branch.name === ownBranchName(id) ? true : branch.name;
}

/** A draft made in a task's work tree has seen neither the checkout's own settings nor the folder that the task began in. */
function inWorktreeOf({ branch, project, terms, setup }: Job, draft: Job): Partial<Job> {
  if (branch?.worktree?.path !== draft.tree.top) return {};
  const { launch, addedDirs, allowRules } = setup;
  return {
    branch,
    project: isWithin(project, draft.tree.top) ? project : draft.project,
    terms: { ...terms, until: draft.terms.until, reserve: draft.terms.reserve },
    setup: { ...draft.setup, launch, addedDirs, allowRules },
  };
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
