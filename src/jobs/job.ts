import * as v from 'valibot';
import { Launch } from '../claude/command-line/launch.ts';
import { Billing } from '../claude/login/billing.ts';
import { Session } from '../claude/sessions/session.ts';
import { Limit } from '../limits/limit.ts';
import { Amount } from '../settings/values/amount.ts';

// Times are epoch milliseconds, spans milliseconds.
const time = v.number();
const text = v.string();

/** The settings and flags as they stood when the job was scheduled: what the user was told is what holds. */
const Terms = v.object({
  /** All of them hold. */
  budgets: v.array(Amount),
  /** They come from `--budget`, not from the settings. */
  namedBudget: v.optional(v.boolean()),
  until: v.optional(time),
  reserve: v.optional(v.number()),
  onFailure: v.picklist(['stop', 'warn-and-continue', 'cleanup-and-exit']),
  /** A shell command that must exit 0 before the job is done. */
  verify: v.optional(text),
  autoPermissions: v.optional(v.picklist(['session', 'full']), 'session'),
  fallbackModel: v.optional(text),
  /** Commands that wipe data, and may. */
  allow: v.optional(v.array(text), []),
  confine: v.optional(v.boolean(), true),
  /** Absolute. */
  writable: v.optional(v.array(text), []),
  sandbox: v.boolean(),
  allowCredits: v.boolean(),
  rules: v.array(text),
  flightProxy: v.boolean(),
  maxRetries: v.number(),
  maxRunTime: time,
  buffer: time,
  catchUp: time,
  keepAwake: v.boolean(),
  batteryFloor: v.number(),
  wake: v.optional(v.boolean()),
  lid: v.optional(v.boolean()),
  startTimeout: time,
  silenceTimeout: time,
  exitTimeout: time,
  retryDelay: time,
});

/** How the session was set up, for the run to match. */
const Setup = v.object({
  claude: text,
  configDir: text,
  billing: Billing,
  permissionMode: text,
  model: v.optional(text),
  effort: v.optional(text),
  addedDirs: v.array(text),
  launch: Launch,
  /** Read once, so that nothing written during the run can widen what the guard lets through. */
  allowRules: v.optional(v.array(text)),
  /** Names of the rival logins, which the run does not get. */
  droppedEnv: v.array(text),
  /** Names of the variables whose values lie in the runtime folder. */
  heldEnv: v.optional(v.array(text)),
});

const Phase = v.variant('state', [
  v.object({ state: v.literal('waiting'), why: v.optional(text) }),
  // `seenAt` is when the step was last at work, from which lateness counts after a crash or a long sleep.
  v.object({ state: v.literal('watching'), why: text, since: time, seenAt: time }),
  v.object({ state: v.literal('running'), seenAt: time }),
  // Behind another job, with no step at work. Here `seenAt` is when its timer, if it has kept one, looks again.
  v.object({ state: v.literal('queued'), why: text, seenAt: time }),
]);

/** A task's place in its login's queue. */
const Place = v.object({
  /** The tasks of one night share their caps. It is named after the first. */
  night: text,
  /** When it was to be due. Of the tasks that are, the lowest rank goes first. */
  at: time,
  rank: v.number(),
  /** The job that must be done first. */
  after: v.optional(text),
  /** The night's cap, and what its other jobs had spent of that before this attempt. */
  budget: v.optional(Amount),
  spent: v.optional(v.object({ usd: v.number(), tokens: v.number() })),
});

/** Present from the first attempt on. */
const Run = v.object({
  /** Where the work happens: the job's session, or a copy of it. */
  session: Session,
  startedAt: time,
  /** When the last attempt ended. */
  endedAt: v.optional(time),
  /** HEAD after the checkpoint: the run's own commits follow it. */
  base: v.optional(text),
  /** The snapshot from before the run touched anything. */
  snapshot: v.optional(text),
  /** Untracked files that the checkpoint did not commit. */
  leftOut: v.array(text),
  checkpointFailure: v.optional(text),
  /** What no snapshot held before the attempt, as absolute paths, and when that was. */
  unsaved: v.optional(v.array(text)),
  unsavedAt: v.optional(time),
  /** What the session had spent before the run. */
  spentBefore: v.object({ usd: v.number(), tokens: v.number() }),
  /** What Claude Code has billed beyond the transcripts' usage, as for web searches. */
  unloggedUsd: v.optional(v.number()),
  attempts: v.number(),
  /** Set while attempts use the fallback model: when the session's own is back. */
  fallbackUntil: v.optional(time),
  /** Attempts that ended in each way. `outage` and `idle` count only those in a row. */
  setbacks: v.object({
    limit: v.number(),
    outage: v.number(),
    interruption: v.number(),
    idle: v.number(),
    dud: v.number(),
    /** Times that the agent was sent back for each lack since it last made progress. */
    signOff: v.optional(v.number(), 0),
    commit: v.optional(v.number(), 0),
    result: v.optional(v.number(), 0),
    /** Failures of `verify`, and how many of the last were over the same files. */
    verify: v.optional(v.number(), 0),
    sameVerify: v.optional(v.number(), 0),
  }),
  /** Test files from before the job that it has changed or deleted. */
  changedTests: v.optional(v.array(text)),
  /** The last run of `verify`: the end of its output, and the project as it left it. */
  verification: v.optional(v.object({ failure: v.optional(text), output: text, fingerprint: v.optional(text) })),
  /** Why the agent was sent back, until it has answered that. */
  feedback: v.optional(text),
  /** Which secrets an attempt had only a placeholder for. */
  lostSecrets: v.optional(text),
  lastMessage: v.optional(text),
  /** What the agent asked, if its last attempt signed off as blocked. */
  question: v.optional(text),
  /** Files that it had changed and not committed when it said done. */
  uncommitted: v.optional(v.array(text)),
});

export const Job = v.object({
  version: v.literal(1, 'written by a newer overtime'),
  id: text,
  origin: v.picklist(['asked', 'automatic']),
  scheduler: v.picklist(['systemd', 'launchd', 'portable']),
  createdAt: time,
  dueAt: time,
  /** The user chose the time. Otherwise it follows the reset. */
  namedWhen: v.boolean(),
  session: Session,
  /** The folder that the session works in. */
  project: text,
  /** The work tree around it, and where that stood when the session or overtime last acted. */
  tree: v.object({
    top: text,
    git: v.boolean(),
    /** Why the user was promised no snapshot. */
    noSnapshot: v.optional(text),
    branch: v.optional(text),
    head: v.optional(text),
    at: time,
  }),
  /** `given` is true for `--task`. */
  task: v.object({ summary: text, text, given: v.boolean() }),
  /** The last limit that the job has planned for, and when it struck. */
  limit: v.optional(v.object({ ...Limit.entries, at: time })),
  /** A branch of the job's own. */
  branch: v.optional(
    v.object({
      name: text,
      /** The user's branch, which it starts from and is to be merged into. */
      from: v.optional(text),
      /** The commit that it starts at, once it is made. */
      base: v.optional(text),
      /** A task's own work tree, and the user's checkout. `project` and `tree` move there before the first attempt. */
      worktree: v.optional(v.object({ path: text, checkout: text })),
    }),
  ),
  /** The ended job that `start` or `reply` has this one go on from. */
  continues: v.optional(text),
  setup: Setup,
  terms: Terms,
  /** Paths of the fields, such as `task.text`, that have a secret blanked out. */
  blanked: v.optional(v.array(text)),
  /** Until it is armed: its first step is `checking` that it can run, or `confirming` that the session has taken it. */
  arming: v.optional(v.picklist(['checking', 'confirming'])),
  /** Only a task from `add` has one. */
  queue: v.optional(Place),
  phase: Phase,
  run: v.optional(Run),
});

export type Job = v.InferOutput<typeof Job>;
export type Terms = Job['terms'];
export type Run = NonNullable<Job['run']>;
export type StartedJob = Job & { run: Run };
export type StruckLimit = NonNullable<Job['limit']>;

export const NO_SETBACKS: Run['setbacks'] = {
  ...{ limit: 0, outage: 0, interruption: 0, idle: 0, dud: 0 },
  ...{ signOff: 0, commit: 0, result: 0, verify: 0, sameVerify: 0 },
};

export function currentSession(job: Job): Session {
  return job.run?.session ?? job.session;
}

export function isReadOnly(job: Job): boolean {
  return job.setup.permissionMode === 'plan';
}

/** Temporary permissions, a checkpoint and the commit rules are only for a user who has asked for them. */
export function isEmpowered(job: Job): boolean {
  return (job.origin === 'asked' || job.terms.autoPermissions === 'full') && !isReadOnly(job);
}

export function commits(job: Job): boolean {
  return isEmpowered(job) && job.tree.git;
}

/** When all work must stop. Without `--until` the clock starts with the first run. */
export function deadlineOf({ terms, run }: Job): number | undefined {
  return terms.until ?? (run && run.startedAt + terms.maxRunTime);
}
