import { existsSync } from 'node:fs';
import { type OpenSession, openSessions } from '../../claude/sessions/registry.ts';
import { type Typed, typedSince } from '../../claude/sessions/typed-prompts.ts';
import { readActivity } from '../../claude/transcript/activity.ts';
import { inspect } from '../../git/repository.ts';
import { activeLimit } from '../../jobs/active-limit.ts';
import { builtInWaitOf } from '../../jobs/built-in-wait.ts';
import { asContender, contenders, unmetNeed } from '../../jobs/contenders.ts';
import { departures } from '../../jobs/decide/called-off.ts';
import { budgetReached } from '../../jobs/decide/caps.ts';
import { hasFallback } from '../../jobs/decide/fallback.ts';
import type { Situation } from '../../jobs/decide/situation.ts';
import { aheadOf, rivalOf } from '../../jobs/decide/turn.ts';
import { haltFor } from '../../jobs/goal-budget.ts';
import { currentSession, type Job } from '../../jobs/job.ts';
import { wrapperWaits } from '../../jobs/session-job.ts';
import { readNote } from '../../jobs/session-notes.ts';
import { allEntries } from '../../jobs/store.ts';
import { meter } from '../../meter/meter.ts';
import type { Environment } from '../../run/environment.ts';
import { isInBag } from '../../schedulers/script.ts';
import { HOUR } from '../../system/clock.ts';
import { isInTree } from '../../system/paths.ts';
import { readWindows } from '../../usage/windows.ts';

const NOTHING = { usd: 0, tokens: 0 };

/** Gathers what `decide` needs, from the transcript, git, Claude Code's live sessions and the other jobs. */
export async function observe(job: Job, env: Environment, now: number): Promise<Situation> {
  const session = currentSession(job);
  const since = job.run?.startedAt ?? job.dueAt;
  const activity = readActivity(session.transcript, since);
  const leftBehind = session.id === job.session.id ? undefined : readActivity(job.session.transcript, since);
  const open = openSessions();
  const builtInWait = builtInWaitOf(session, open);
  const others = contenders().filter(({ id }) => id !== job.id);
  const missing = [job.project, job.setup.claude].find((path) => !existsSync(path));
  const position = missing ? undefined : await inspect(job.project, env);

  // The branch that the session works on may have changed since overtime last looked.
  const reply = activity.lastReply;
  const followed = reply && reply.at > job.tree.at && reply.cwd && inTree(job, reply.cwd) ? reply.branch : undefined;
  const elsewhere = open.filter(({ id, cwd }) => id !== session.id && inTree(job, cwd));
  const typed = typedSince(now - HOUR).find((prompt) => inTree(job, prompt.project) && isWork(prompt));
  return {
    open: busiest(open.filter(({ id }) => id === session.id)),
    limit: activeLimit(activity, now),
    repliedAt: reply?.at,
    typedTurnAt: activity.typedTurnAt ?? leftBehind?.typedTurnAt,
    builtInWait,
    wrapperWaits: wrapperWaits(session.id),
    ...departures(session.id),
    fuse: haltFor(job.terms, session.id) ?? budgetReached(job, job.run ? meter(session.transcript) : NOTHING),
    windows: job.setup.billing === 'subscription' ? readWindows(now) : {},
    othersWaitUntil: Math.max(0, ...others.map((other) => sharedReset(job, other))),
    missing: missing && `${missing} no longer exists.`,
    inBag: await isInBag(),
    branch: position?.branch,
    expectedBranch: job.tree.git ? (followed ?? job.tree.branch) : position?.branch,
    headMoved: job.tree.git && position?.head !== job.tree.head && !leftByAnotherJob(job, position?.head),
    typedInTreeAt: typed?.timestamp,
    otherAgentBusy: busiest(elsewhere) === 'busy',
    queuedBehind: rivalOf(job, others, now)?.id,
    outOfTurn: aheadOf(asContender(job), others, now) !== undefined,
    unmet: unmetNeed(job),
  };
}

/** Claude Code's worktrees lie inside the project, but are work trees of their own. */
function inTree({ tree }: Job, path: string): boolean {
  const below = path.normalize().slice(tree.top.normalize().length);
  return isInTree(path, tree.top) && !below.includes('/.claude/worktrees/');
}

/** A command is no work, and nor is a prompt that overtime stopped because a run has its conversation. */
function isWork({ display, sessionId }: Typed): boolean {
  return !display.startsWith('/') && !(sessionId && readNote(sessionId, 'handover'));
}

function busiest(sessions: OpenSession[]): OpenSession['doing'] | undefined {
  return (['busy', 'permission', 'idle'] as const).find((doing) => sessions.some((session) => session.doing === doing));
}

/** When a limit that `other` has met, and that binds `job` too, resets. */
function sharedReset(job: Job, { setup: theirs, limit }: Job): number {
  const { setup } = job;
  if (limit?.kind === 'outage' || hasFallback(job, limit)) return 0;
  const sameLogin = theirs.configDir === setup.configDir && theirs.billing === setup.billing;
  return (sameLogin && (limit?.kind !== 'model' || theirs.model === setup.model) && limit?.resetsAt) || 0;
}

function leftByAnotherJob({ tree, createdAt }: Job, head: string | undefined): boolean {
  return allEntries().some(
    ({ job }) => job?.run && job.tree.top === tree.top && job.tree.at > createdAt && job.tree.head === head,
  );
}
