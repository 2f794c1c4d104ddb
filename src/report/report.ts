import { existsSync } from 'node:fs';
import type { Billing } from '../claude/login/billing.ts';
import { unconfinedWarning } from '../confine/wording.ts';
import { learnSecretsOf } from '../jobs/blanking.ts';
import { checkoutOf } from '../jobs/branch.ts';
import { readEvents } from '../jobs/events.ts';
import { deadlineOf, type Terms } from '../jobs/job.ts';
import { originalsNote } from '../jobs/originals.ts';
import { questionOf, verifiedOf } from '../jobs/outcome.ts';
import type { Entry } from '../jobs/store.ts';
import { type Summary, summarize } from '../jobs/summary.ts';
import { type SpendOverTime, spendBetween } from '../meter/meter.ts';
import { redactRecord } from '../secrets/redact.ts';
import { codeOf, Failure, messageOf } from '../system/errors.ts';
import { addedWorkNotes } from '../undo/added-work.ts';
import { type AgentLog, readAgentLog, readKeptLog } from './agent-log.ts';
import type { Checkouts } from './checkouts.ts';
import { type Command, commandsFor } from './commands.ts';
import { continuationOf } from './night.ts';
import { type Timeline, timelineOf } from './timeline.ts';
import { readWork, type Work } from './work.ts';

/** One job's night. A part is missing if it does not apply or cannot be read; for the latter, `notes` says why. */
export type Report = Summary &
  Timeline & {
    asOf: number;
    /** Whether `verify` passed when it last ran; null if nothing was checked. */
    verified: boolean | null;
    verification?: { command: string; failure?: string; output: string };
    /** What the agent asks of the user. */
    question?: string;
    /** The job that `reply` or `start` has go on from this one. */
    continuedBy?: string;
    /** The user's own folder, for a task that works in a work tree of it. */
    checkout?: string;
    taskText?: string;
    branch?: string;
    billing?: Billing;
    caps?: Pick<Terms, 'budgets' | 'reserve' | 'allowCredits'> & { deadline?: number };
    work?: Work;
    spend?: SpendOverTime;
    log?: AgentLog;
    lastMessage?: string;
    notes: string[];
    commands: Command[];
  };

export async function buildReport(entry: Entry, now: number, night?: Checkouts): Promise<Report> {
  if (entry.job) learnSecretsOf(entry.job);
  const report = await gather(entry, now, night);
  const continuedBy = continuationOf(entry);
  const remedy = continuedBy || report.work?.undone ? undefined : report.remedy;
  return redactRecord({ ...report, continuedBy, remedy });
}

async function gather(entry: Entry, now: number, night?: Checkouts): Promise<Report> {
  const { id, job, verdict } = entry;
  const timeline = timelineOf(readEvents(id), entry, now);
  const report: Report = {
    ...summarize(entry),
    asOf: now,
    verified: verifiedOf(job?.run),
    ...timeline,
    notes: [],
    commands: [],
  };
  if (!job) return { ...report, notes: ['Its record cannot be read, so only its events are known.'] };

  const { run, tree, terms } = job;
  const { budgets, reserve, allowCredits } = terms;
  const fallback = timeline.timeline.find(({ type }) => type === 'fallback');
  if (fallback) report.notes.push(`${fallback.text}.`);
  report.taskText = job.task.text;
  if (terms.verify && run?.verification) {
    const { failure, output } = run.verification;
    report.verification = { command: terms.verify, failure, output };
  }
  report.question = questionOf(entry);
  report.checkout = job.branch?.worktree?.checkout;
  report.branch = job.branch?.name ?? tree.branch;
  report.billing = job.setup.billing;
  report.caps = { budgets, reserve, allowCredits, deadline: deadlineOf(job) };
  report.lastMessage = run?.lastMessage || undefined;

  const unlessUnreadable = async <T>(what: string, read: () => T | Promise<T>): Promise<T | undefined> => {
    try {
      return await read();
    } catch (error) {
      if (!(error instanceof Failure || codeOf(error))) throw error;
      report.notes.push(`Cannot read ${what}: ${messageOf(error)}`);
      return undefined;
    }
  };
  if (run?.lostSecrets) report.notes.push(run.lostSecrets);
  const present = existsSync(report.checkout ?? job.project);
  if (!present) report.notes.push('The project folder no longer exists.');
  if (run) {
    report.notes.push(...unconfinedWarning(job), ...originalsNote(id));
    report.notes.push(...((await unlessUnreadable('the added folders', () => addedWorkNotes(job))) ?? []));
    const end = timeline.spans.findLast(({ kind }) => kind === 'run')?.to ?? verdict?.at ?? now;
    if (tree.noSnapshot && !run.snapshot) report.notes.push(`There is no snapshot: ${tree.noSnapshot}`);
    if (existsSync(checkoutOf(job))) {
      const running = entry.state === 'running';
      report.work = await unlessUnreadable('the commits', () =>
        readWork({ ...job, run }, running ? undefined : end, night),
      );
    }
    const strayedTo = report.work?.strayedTo;
    if (strayedTo) report.notes.push(`The agent left ${report.branch}. Its last commit is on ${strayedTo}.`);
    const { transcript } = run.session;
    if (!existsSync(transcript))
      report.notes.push('The transcript is gone: its spend is unknown, and it cannot be resumed.');
    else report.spend = await unlessUnreadable('the transcript', () => spendBetween(transcript, run.startedAt, end));
    report.log = await unlessUnreadable("the agent's log", () => {
      return existsSync(tree.top) ? readAgentLog(tree.top, run.startedAt, end) : readKeptLog(id);
    });
  }
  report.commands = commandsFor(job, entry.state, report.work);
  return report;
}

/** The report as `--json` prints it: times are ISO, as in `list`. */
export function withIsoTimes(report: object): unknown {
  const times = ['at', 'asOf', 'from', 'to', 'deadline'];
  const iso = (key: string, value: unknown): unknown =>
    typeof value === 'number' && times.includes(key) ? new Date(value).toJSON() : value;
  return JSON.parse(JSON.stringify(report, iso));
}
