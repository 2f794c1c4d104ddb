import { describeLimit, fullWindow, waitingHelps } from '../../limits/limit.ts';
import { formatClock, formatSpan, HOUR, MINUTE } from '../../system/clock.ts';
import { awaitsWorktree } from '../branch.ts';
import type { Job, StruckLimit } from '../job.ts';
import { callOff } from './called-off.ts';
import { deadlineReached, reserveReached } from './caps.ts';
import { fallsBack, hasFallback } from './fallback.ts';
import { finish, type Next, resumeTime, waitUntil } from './next.ts';
import type { Situation } from './situation.ts';

type Rule = (job: Job, seen: Situation, now: number) => Next | undefined;

const OTHER_RESUMER_GRACE = 3 * MINUTE;
const USER_PRESENT = 15 * MINUTE;
const LONGEST_WATCH = 12 * HOUR;

/** Who resumes, and when. The first rule with an answer wins. */
export function decide(job: Job, seen: Situation, now: number): Next {
  const rules: Rule[] = [
    calledOff,
    taskOutOfTurn,
    notDue,
    tooLate,
    sessionBusy,
    stillLimited,
    resumedByOthers,
    cannotRun,
    treeMoved,
    othersWillResume,
    outOfTurn,
    treeInUse,
    laptopInBag,
  ];
  for (const rule of rules) {
    const next = rule(job, seen, now);
    if (next) return keepQueued(job, next.do === 'watch' ? boundWatch(job, seen, next, now) : next);
  }
  if (seen.open === 'permission' && job.origin === 'automatic') {
    return finish('blocked', 'The session is waiting at a permission prompt in its terminal.');
  }
  return { do: 'run', on: seen.open ? 'copy' : 'session' };
}

const calledOff: Rule = (job, seen, now) => {
  const off = callOff(job, seen);
  if (off && now >= off.from) return finish('cancelled', off.reason);
  return off && now >= job.dueAt ? watch('you may be closing the session') : undefined;
};

const outOfTurn: Rule = (_job, seen) => (seen.outOfTurn ? { do: 'queue' } : undefined);

/** Until its turn has come a task is neither late nor at any cap. */
const taskOutOfTurn: Rule = (job, seen, now) => (job.queue ? outOfTurn(job, seen, now) : undefined);

const notDue: Rule = (job, { limit }, now) => {
  if (now >= job.dueAt) return undefined;
  // A job scheduled ahead of its limit learns the true reset when the limit strikes.
  if (!job.namedWhen && isNew(job, limit)) {
    // Brought forward by an outage, a job that was asked for would meet its user still at work, and be superseded.
    const known =
      limit.kind === 'outage' ? job.origin === 'automatic' && (job.limit?.resetsAt ?? 0) <= now : limit.resetsAt;
    if (known || fallsBack(job, limit)) return waitOut(job, limit);
  }
  return { do: 'wait', until: job.dueAt };
};

const tooLate: Rule = (job, seen, now) => {
  const late = now - Math.max(job.dueAt, job.phase.state === 'waiting' ? 0 : job.phase.seenAt);
  if (late > job.terms.catchUp) {
    const reason = `It was ${formatSpan(late)} overdue when the machine came back, so it was not run.`;
    return resumedByOthers(job, seen, now) ?? finish('missed', reason);
  }
  const deadline = deadlineReached(job, now);
  return deadline ? (resumedByOthers(job, seen, now) ?? finish('halted', deadline)) : undefined;
};

const sessionBusy: Rule = (_job, { open }) => (open === 'busy' ? watch('the session is working') : undefined);

const stillLimited: Rule = (job, seen, now) => {
  const { limit } = seen;
  const fresh = isNew(job, limit) && (resumeTime(job, limit) > now || fallsBack(job, limit));
  if (limit && (fresh || ((limit.resetsAt ?? 0) > now && !hasFallback(job, limit)))) return waitOut(job, limit);
  // With the session moving again, a full window is another's concern.
  if (job.setup.billing !== 'subscription' || job.terms.allowCredits || resumedByOthers(job, seen, now))
    return undefined;
  const reset = Math.max(seen.othersWaitUntil ?? 0, fullWindow(seen.windows)?.resetsAt ?? 0);
  return reset > now ? waitUntil(job, reset + job.terms.buffer, 'the usage window is full') : undefined;
};

const resumedByOthers: Rule = (job, { open, repliedAt = 0, typedTurnAt }) => {
  if (job.origin === 'automatic') {
    const since = Math.max(job.limit?.at ?? job.createdAt, job.run?.endedAt ?? 0);
    // A turn that is stuck at a permission prompt has not succeeded.
    if (open === 'permission') return undefined;
    if (repliedAt > since) return finish('superseded', 'The session was resumed without overtime.');
  }
  return typedTurnAt ? finish('superseded', 'You went on with the session yourself.') : undefined;
};

const cannotRun: Rule = (job, { missing, fuse, windows, unmet }) => {
  if (missing) return finish('failed', missing);
  const cap = fuse ?? reserveReached(job, windows);
  if (cap) return finish('halted', cap);
  return unmet ? finish('blocked', unmet) : undefined;
};

const treeMoved: Rule = (job, { branch, expectedBranch, headMoved, open, queuedBehind }) => {
  if (queuedBehind || awaitsWorktree(job)) return undefined;
  // A crash may have come just after the switch to its own branch.
  if (branch !== expectedBranch && !(branch && !job.run && branch === job.branch?.name)) {
    const name = (named?: string): string => named ?? 'a detached HEAD';
    return finish(
      'blocked',
      `The session worked on ${name(expectedBranch)}, but the project is now on ${name(branch)}.`,
    );
  }
  const moved = headMoved && job.origin === 'automatic' && open !== 'permission';
  return moved ? finish('blocked', 'Someone else has moved HEAD since the limit.') : undefined;
};

const othersWillResume: Rule = (job, { wrapperWaits, builtInWait, open }, now) => {
  if (job.origin !== 'automatic' || job.run || open === 'permission' || fallsBack(job, job.limit)) return undefined;
  const reset = job.limit?.resetsAt ?? job.dueAt;
  // The wrapper waits for the same buffer, which may be the longer.
  if (now >= Math.max(reset + OTHER_RESUMER_GRACE, reset + job.terms.buffer + MINUTE)) return undefined;
  if (wrapperWaits) return watch('the wrapper will resume the session');
  return builtInWait?.state === 'armed' ? watch('Claude Code will continue by itself') : undefined;
};

const treeInUse: Rule = (job, { queuedBehind, otherAgentBusy, open, typedInTreeAt = 0 }, now) => {
  if (awaitsWorktree(job)) return undefined;
  if (queuedBehind) return watch(`job ${queuedBehind} is running in this work tree`);
  if (otherAgentBusy) return watch('another agent is working in this project');
  const present = !job.namedWhen && typedInTreeAt > job.createdAt && now - typedInTreeAt < USER_PRESENT;
  // A wrapper's resume is typed too, and may be what is stuck at the prompt.
  return present && !(open === 'permission' && job.origin === 'automatic')
    ? watch('you are working in this project')
    : undefined;
};

/** A cap or a long sleep costs no task that has yet to begin. */
function keepQueued({ queue, run }: Job, next: Next): Next {
  const stops = queue && !run && next.do === 'finish' && (next.as === 'halted' || next.as === 'missed');
  return stops ? { do: 'stop', reason: next.reason } : next;
}

const laptopInBag: Rule = (_job, { inBag }) => (inBag ? watch('the laptop is shut and on battery') : undefined);

function watch(why: string): Next {
  return { do: 'watch', why };
}

function boundWatch({ phase }: Job, seen: Situation, next: Next & { do: 'watch' }, now: number): Next {
  if (phase.state !== 'watching' || now - phase.since < LONGEST_WATCH || seen.queuedBehind) return next;
  const reason = `It stood by from ${formatClock(phase.since, now)} for 12 hours, because ${next.why}.`;
  return finish(seen.open === 'busy' ? 'superseded' : 'missed', reason);
}

function isNew(job: Job, limit: StruckLimit | undefined): limit is StruckLimit {
  return limit !== undefined && limit.at > Math.max(job.limit?.at ?? 0, job.run?.endedAt ?? 0);
}

function waitOut(job: Job, limit: StruckLimit): Next {
  if (!waitingHelps(limit))
    return finish('blocked', `The session hit a ${describeLimit(limit)} that waiting will not lift.`);
  const why = limit.kind === 'outage' ? 'the API did not answer' : `the ${describeLimit(limit)} is in force`;
  return waitUntil(job, resumeTime(job, limit), why, limit);
}
