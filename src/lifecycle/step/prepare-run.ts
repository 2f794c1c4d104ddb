import { existsSync } from 'node:fs';
import { copyBudget } from '../../budget/budget.ts';
import { checkpoint } from '../../checkpoint/checkpoint.ts';
import type { Session } from '../../claude/sessions/session.ts';
import { copySession } from '../../claude/transcript/copy.ts';
import { isHomeOrAbove } from '../../git/git.ts';
import { inspect, uncommitted } from '../../git/repository.ts';
import { lastToRun } from '../../jobs/branch.ts';
import { predecessorOf } from '../../jobs/contenders.ts';
import { finish, type Next } from '../../jobs/decide/next.ts';
import { recordEvent } from '../../jobs/events.ts';
import { dropGoalBudget } from '../../jobs/goal-budget.ts';
import {
  commits,
  currentSession,
  isReadOnly,
  type Job,
  NO_SETBACKS,
  type Run,
  type StartedJob,
} from '../../jobs/job.ts';
import { takeReplies } from '../../jobs/replies.ts';
import { writeNote } from '../../jobs/session-notes.ts';
import { meter } from '../../meter/meter.ts';
import { historyOf, taskOf } from '../../run/briefing/task.ts';
import type { Environment } from '../../run/environment.ts';
import type { Snapshot } from '../../snapshots/store.ts';
import { takeSnapshot } from '../../snapshots/take.ts';
import { Failure, messageOf } from '../../system/errors.ts';
import { oneLine } from '../../system/text.ts';
import { inheritMoves, recordMove } from '../../undo/record.ts';
import { confirmProject } from '../../undo/same-project.ts';
import { enterWorktree, switchBack, switchToBranch } from '../../worktrees/enter.ts';
import { openConversation } from '../queue/conversation.ts';
import { chooseModel } from './choose-model.ts';
import { terminalLetsGo } from './park-terminal.ts';

type Checkpointed = Pick<Run, 'leftOut' | 'checkpointFailure'>;

const CHECKPOINT_MESSAGE = 'Checkpoint before an unattended run';

/** Enters the work tree, snapshots, makes the checkpoint and takes the session over. A failed checkpoint may end the job instead. */
export async function prepareRun(
  waiting: Job,
  on: 'session' | 'copy',
  env: Environment,
  now: number,
): Promise<StartedJob | Next> {
  const placed = openConversation(await enterWorktree(waiting, env, predecessorOf(waiting)?.job));
  await confirmProject(placed, env);
  let job = placed.run ? placed : refreshed(placed);
  const snapshot = await saveWork(job, 'before an unattended run', env).catch((error: unknown) => {
    if (job.tree.noSnapshot) return undefined;
    throw new Failure(`The snapshot failed, so nothing was run. ${messageOf(error)}`);
  });
  let run = job.run;
  if (!run) {
    const earlier = lastToRun(job);
    if (earlier) await inheritMoves(job, earlier, env);
    const { begun, ...made } = await begin(job, env);
    job = begun;
    const cause =
      made.checkpointFailure &&
      `The checkpoint commit failed, so nothing was run and your files are as you left them. ${made.checkpointFailure}`;
    if (cause && job.terms.onFailure !== 'warn-and-continue')
      return finish(job.terms.onFailure === 'stop' ? 'blocked' : 'failed', cause);
    const { usd, tokens } = meter(job.session.transcript);
    run = {
      ...made,
      session: job.session,
      startedAt: now,
      base: (await inspect(job.project, env))?.head,
      snapshot: snapshot?.name,
      spentBefore: { usd, tokens },
      attempts: 0,
      setbacks: NO_SETBACKS,
    };
  }
  const session = await takeOver(job, on);
  dropGoalBudget(job.terms, session.id);
  // The attempt's prompt will have them.
  takeReplies(job.id);
  return chooseModel({ ...job, run: { ...run, session } }, now);
}

/** In the home folder there is none. */
export async function saveWork(job: Job, reason: string, env: Environment): Promise<Snapshot | undefined> {
  const snapshot = await takeSnapshot(job.project, reason, env);
  if (snapshot) recordEvent(job.id, { type: 'snapshot', name: snapshot.name });
  return snapshot;
}

/** A stored job may name a repository that is not the project, such as one for the dotfiles in the home folder. */
export async function withinProject(job: Job, env: Environment): Promise<Job> {
  const { project, tree } = job;
  const strayed = tree.git && (isHomeOrAbove(tree.top, env) || (tree.top !== project && (await isIgnoredThere())));
  return strayed ? { ...job, tree: { top: project, git: false, at: tree.at } } : job;

  async function isIgnoredThere(): Promise<boolean> {
    return existsSync(project) && !(await inspect(project, env)) && (await inspect(tree.top, env)) !== undefined;
  }
}

/** The user may have gone on working, and changed the task or the mode, between scheduling and now. */
function refreshed(job: Job): Job {
  const history = historyOf(job.session);
  const task = job.task.given ? job.task : (taskOf(job.session.id, history) ?? job.task);
  if (!history.mode || history.mode.at <= job.createdAt) return { ...job, task };
  const { mode, model, effort, addedDirs } = history;
  // Leaving plan mode grants what the session now has, not powers that the reply to /overtime never named.
  const origin = isReadOnly(job) && mode.name !== 'plan' ? 'automatic' : job.origin;
  return { ...job, origin, task, setup: { ...job.setup, permissionMode: mode.name, model, effort, addedDirs } };
}

/** The switch to the job's branch and the checkpoint on it are one move, which an undo takes back together. */
async function begin(job: Job, env: Environment): Promise<Checkpointed & { begun: Job }> {
  // A new work tree has nothing to commit.
  const isNew = job.branch?.worktree && !job.continues;
  if (isNew || !(commits(job) || job.branch)) return { begun: job, leftOut: [] };
  return recordMove(job, 'checkpoint', env, async () => {
    const begun = await switchToBranch(job, env);
    const made = await makeCheckpoint(begun, env);
    if (made.checkpointFailure && job.terms.onFailure !== 'warn-and-continue') await switchBack(job, begun, env);
    return { ...made, begun };
  });
}

async function makeCheckpoint(job: Job, env: Environment): Promise<Checkpointed> {
  if (!commits(job)) return { leftOut: [] };
  const made = await checkpoint(job.project, CHECKPOINT_MESSAGE, env);
  if (made.outcome === 'failed') {
    const checkpointFailure = oneLine(made.reason, 500);
    recordEvent(job.id, { type: 'warning', text: `The checkpoint commit failed. ${checkpointFailure}` });
    return { leftOut: [], checkpointFailure };
  }
  if (made.outcome === 'committed') recordEvent(job.id, { type: 'checkpoint', sha: made.sha, leftOut: made.leftOut });
  const leftOut =
    made.outcome === 'committed' ? made.leftOut : (await uncommitted(job.project, env)).map(({ path }) => path);
  if (made.outcome === 'clean' && leftOut.length > 0)
    recordEvent(job.id, {
      type: 'warning',
      text: `No checkpoint commit, leaving out ${oneLine(leftOut.join(', '), 200)}`,
    });
  return { leftOut };
}

/** From here on the session's terminal is stopped at its next prompt or tool. Two writers would lose turns. */
async function takeOver(job: Job, on: 'session' | 'copy'): Promise<Session> {
  const current = currentSession(job);
  writeNote(current.id, 'handover', { jobId: job.id, to: current });
  if (on === 'session' || (await terminalLetsGo(job.id, current.id))) return current;
  const copy = await copySession(current);
  copyBudget(current.id, copy.id);
  writeNote(copy.id, 'job', { id: job.id });
  writeNote(copy.id, 'launch', { ...job.setup.launch, folder: job.project });
  for (const { id } of [current, copy]) writeNote(id, 'handover', { jobId: job.id, to: copy });
  return copy;
}
