import { realpathSync } from 'node:fs';
import { relative } from 'node:path';
import { findClaude } from '../../claude/command-line/binary.ts';
import { launchIn } from '../../claude/command-line/launch.ts';
import { allowRulesOf } from '../../claude/config/allow-rules.ts';
import { opensInAutoMode } from '../../claude/config/default-mode.ts';
import { claudeDir } from '../../claude/config/folders.ts';
import { canLogIn } from '../../claude/login/auth.ts';
import { type Billing, billingOf, choosesCloud } from '../../claude/login/billing.ts';
import { startingFolder, worktreeAround } from '../../claude/sessions/find-session.ts';
import type { Session } from '../../claude/sessions/session.ts';
import { type Activity, readActivity } from '../../claude/transcript/activity.ts';
import { inspect } from '../../git/repository.ts';
import { activeLimit } from '../../jobs/active-limit.ts';
import { learnSecretsOf } from '../../jobs/blanking.ts';
import { awaitsWorktree } from '../../jobs/branch.ts';
import { predecessorOf } from '../../jobs/contenders.ts';
import { resumeTime } from '../../jobs/decide/next.ts';
import { haltFor, sessionCapFor } from '../../jobs/goal-budget.ts';
import type { Job, Terms } from '../../jobs/job.ts';
import { readNote } from '../../jobs/session-notes.ts';
import { describeLimit, waitingHelps } from '../../limits/limit.ts';
import { givenTask, historyOf, taskOf } from '../../run/briefing/task.ts';
import { captureEnvironment, type Environment } from '../../run/environment.ts';
import { chooseScheduler } from '../../schedulers/choose.ts';
import { redact } from '../../secrets/redact.ts';
import { surveySettings } from '../../settings/load.ts';
import type { Settings } from '../../settings/table.ts';
import { type Amount, formatTokens } from '../../settings/values/amount.ts';
import { surveySnapshot } from '../../snapshots/take.ts';
import { formatClock, formatMoment, HOUR } from '../../system/clock.ts';
import { Failure, Misuse } from '../../system/errors.ts';
import { unlessMissing } from '../../system/files.ts';
import { addedFolderNotes, unsavedNote } from '../../undo/cover.ts';
import { readWindows } from '../../usage/windows.ts';
import { planBranch } from '../../worktrees/plan.ts';
import { type PlaceRequest, placeInQueue } from '../queue/place.ts';

export type JobRequest = {
  session: Session;
  origin: Job['origin'];
  when?: number;
  task?: string;
  budgets?: Amount[];
  namedBudget?: boolean;
  until?: number;
  reserve?: number;
  onFailure?: Terms['onFailure'];
  verify?: string;
  branch?: string | true;
  fallbackModel?: string;
  allow?: string[];
  confine?: boolean;
  writable?: string[];
  sandbox?: boolean;
  lid?: boolean;
  /** One that ended the turn without an error, and so is not in the transcript. */
  limit?: Job['limit'];
  /** Makes it a task in its login's queue. */
  queue?: PlaceRequest;
  /** For a conversation that has yet to begin: what its transcript cannot tell. */
  fresh?: { folder: string } & Partial<Pick<Job['setup'], 'launch' | 'addedDirs' | 'billing' | 'model' | 'effort'>>;
  /** What a hook knows better than the transcript. */
  live?: { permissionMode?: string; model?: string; effort?: string };
};

/** `fuse` is the session's own budget, which binds the run too. `ahead` counts the tasks that go before a task. */
export type Draft = {
  job: Job;
  env: Environment;
  notes: string[];
  fuse?: Amount;
  place?: PlaceRequest;
  ahead?: number;
};

const UNKNOWN_RESET = 5 * HOUR;
const CACHE_LIFE = HOUR;
const LARGE_CONTEXT = 150_000;

/** Works out a job from the session, the settings and this process's environment. Changes nothing. */
export async function draftJob(request: JobRequest, now: number): Promise<Draft> {
  const { session, origin, live, fresh, queue: place } = request;
  const history = historyOf(session);
  const task = request.task ? givenTask(request.task) : taskOf(session.id, history);
  if (!task)
    throw new Failure('There is nothing to resume yet. Give Claude a task first, or name one with --task "…".');
  const halt = haltFor(request, session.id);
  if (halt) throw new Failure(halt);

  const { folder: opened, ...noted } = readNote(session.id, 'launch') ?? { ...launchIn([], '/'), folder: undefined };
  const launch = fresh?.launch ?? noted;
  const folder =
    fresh?.folder ??
    worktreeAround(history.cwd) ??
    opened ??
    (await startingFolder(session.transcript)) ??
    process.cwd();
  const project = unlessMissing(() => realpathSync(folder));
  if (!project) throw new Failure(`The session's folder ${folder} no longer exists.`);
  const position = await inspect(project);
  const top = position?.top ?? project;
  const { settings, errors, warnings } = surveySettings({ project: top });
  if (errors.length > 0) throw new Failure(errors.join('\n'));
  const claude = findClaude(settings.claudeBin);
  const billing = fresh?.billing ?? billingOf(history) ?? (await guessBilling(claude, project));
  const { env, dropped, held } = captureEnvironment(process.env, billing, settings.passEnv);

  const survey = await surveySnapshot(project);
  const terms = termsOf(request, settings, billing);
  const activity = readActivity(session.transcript);
  const limit = request.limit ?? activeLimit(activity, now);
  const usualMode = fresh && opensInAutoMode(project, env) ? 'auto' : 'default';
  let job: Job = {
    version: 1,
    id: newId(),
    origin,
    scheduler: await chooseScheduler(settings.scheduler, project, [...history.addedDirs, ...terms.writable]),
    createdAt: now,
    dueAt: now,
    namedWhen: request.when !== undefined,
    session,
    project,
    tree: {
      top,
      git: position !== undefined,
      noSnapshot: 'none' in survey ? survey.none : undefined,
      branch: position?.branch,
      head: position?.head,
      at: now,
    },
    task,
    limit,
    setup: {
      claude,
      configDir: claudeDir(),
      billing,
      permissionMode: live?.permissionMode ?? history.mode?.name ?? usualMode,
      model: live?.model ?? fresh?.model ?? history.model,
      effort: live?.effort ?? fresh?.effort ?? history.effort,
      addedDirs: fresh?.addedDirs ?? history.addedDirs,
      launch,
      allowRules: allowRulesOf(project, launch),
      droppedEnv: dropped,
      heldEnv: held,
    },
    terms,
    phase: { state: 'waiting' },
  };

  job.dueAt = timeFor(request.when, job, now);
  const queue = {
    night: job.id,
    at: job.dueAt,
    rank: 0,
    after: place?.after,
    budget: nightBudget(terms, settings, billing),
  };
  const placed = place && placeInQueue({ ...job, queue }, place, now);
  job = placed?.job ?? job;
  const planned = await planBranch(job, {
    worktree: place && !place.here,
    branch: request.branch ?? (settings.branch || undefined),
    after: predecessorOf(job)?.job,
  });
  job = planned.job;
  learnSecretsOf(job);
  task.summary = redact(task.summary);
  const notes = [
    ...warnings,
    ...planned.notes,
    ...('unsaved' in survey && !awaitsWorktree(job)
      ? unsavedNote(survey.unsaved.map((path) => relative(top, path)))
      : []),
    ...(await addedFolderNotes(job)),
    ...notesOn(job, request, activity, now),
  ];
  if (terms.until !== undefined && terms.until <= job.dueAt) {
    throw new Misuse(
      `--until ${formatClock(terms.until, now)} comes before the run would start, at ${formatMoment(job.dueAt, now)}.`,
    );
  }
  return { job, env, notes, fuse: sessionCapFor(terms, session.id), place, ahead: placed?.ahead };
}

function notesOn({ dueAt, limit, tree }: Job, { when }: JobRequest, { lastReply }: Activity, now: number): string[] {
  const notes: string[] = [];
  if (when !== undefined && dueAt > when && limit?.resetsAt) {
    notes.push(
      `That is later than you asked, because the ${describeLimit(limit)} lasts until ${formatClock(limit.resetsAt, now)}.`,
    );
  }
  if (lastReply?.branch && tree.git && lastReply.branch !== tree.branch) {
    notes.push(
      `The session last worked on ${lastReply.branch}; the run will work on ${tree.branch ?? 'a detached HEAD'}.`,
    );
  }
  if (lastReply && lastReply.contextTokens >= LARGE_CONTEXT && dueAt - lastReply.at > CACHE_LIFE) {
    const size = formatTokens(Math.round(lastReply.contextTokens / 1000) * 1000);
    notes.push(`Waking rereads the whole conversation, ${size}, uncached. /compact first makes that cheaper.`);
  }
  return notes;
}

function termsOf(request: JobRequest, settings: Settings, billing: Billing): Terms {
  const { allowCredits, rules, flightProxy, maxRetries, maxRunTime, buffer, catchUp, keepAwake, batteryFloor } =
    settings;
  const { startTimeout, silenceTimeout, exitTimeout, retryDelay } = settings;
  const paid = billing !== 'subscription' || allowCredits;
  const budgets = [settings.jobBudget, paid ? settings.apiBudget : undefined].filter((cap) => cap !== undefined);
  return {
    budgets: request.budgets ?? budgets,
    namedBudget: request.namedBudget,
    until: request.until,
    reserve: request.reserve ?? settings.reserve,
    onFailure: request.onFailure ?? settings.onFailure,
    // A repository's command runs only where a reply has shown it to the user.
    verify: request.verify ?? (request.origin === 'asked' ? settings : surveySettings().settings).verify,
    autoPermissions: settings.autoPermissions,
    fallbackModel: request.fallbackModel ?? settings.fallbackModel,
    allow: [...new Set([...settings.allow, ...(request.allow ?? [])])],
    confine: request.confine ?? settings.confine,
    writable: [...new Set([...settings.writable, ...(request.writable ?? [])])],
    sandbox: request.sandbox ?? settings.sandbox,
    wake: settings.wake && request.origin === 'asked',
    lid: request.lid ?? settings.lid,
    ...{ allowCredits, rules, flightProxy, maxRetries, maxRunTime, buffer, catchUp, keepAwake, batteryFloor },
    ...{ startTimeout, silenceTimeout, exitTimeout, retryDelay },
  };
}

/** What the tasks of a night may cost together. A larger `--budget` raises that for its task, as it does for any job. */
function nightBudget(
  { budgets, namedBudget, allowCredits }: Terms,
  { apiBudget }: Settings,
  billing: Billing,
): Amount | undefined {
  if (billing === 'subscription' && !allowCredits) return undefined;
  const larger = budgets.find(({ unit, value }) => unit === apiBudget.unit && value > apiBudget.value);
  return (namedBudget && larger) || apiBudget;
}

function timeFor(when: number | undefined, job: Job, now: number): number {
  const { terms, limit, setup } = job;
  if (when !== undefined)
    return limit?.resetsAt && limit.resetsAt > when ? Math.max(when, resumeTime(job, limit)) : when;
  if (limit && waitingHelps(limit)) return Math.max(now, resumeTime(job, limit));
  const { fiveHour, sevenDay } = setup.billing === 'subscription' ? readWindows(now) : {};
  const window = sevenDay && sevenDay.percent >= 100 ? sevenDay : fiveHour;
  return window ? window.resetsAt + terms.buffer : now + UNKNOWN_RESET;
}

/** For a session whose transcript does not say. A subscription wins, because it cannot bring a surprise bill. */
async function guessBilling(claude: string, cwd: string): Promise<Billing> {
  const { env } = process;
  if (choosesCloud(env)) return 'cloud';
  const login = captureEnvironment(env, 'subscription', []).env;
  if (await canLogIn('subscription', { claude, cwd, env: login })) return 'subscription';
  if (env.ANTHROPIC_AUTH_TOKEN) return 'token';
  return (await canLogIn('key', { claude, cwd, env })) ? 'key' : 'subscription';
}

/** Short enough to type, and without the letters that read as digits. */
function newId(): string {
  const alphabet = 'abcdefghjkmnpqrstuvwxyz23456789';
  return Array.from(crypto.getRandomValues(new Uint8Array(6)), (byte) => alphabet[byte % alphabet.length]).join('');
}
