import { basename } from 'node:path';
import { type BudgetStatus, budgetStatus, describeBudget } from '../budget/budget.ts';
import type { Session } from '../claude/sessions/session.ts';
import { isNews, latestAround } from '../jobs/choose.ts';
import { contenders } from '../jobs/contenders.ts';
import { endIfCalledOff } from '../jobs/decide/called-off.ts';
import { inTurn } from '../jobs/decide/turn.ts';
import { entryOfSession } from '../jobs/session-job.ts';
import { allEntries, type Entry, readEntry } from '../jobs/store.ts';
import { momentOf, type Summary, summarize } from '../jobs/summary.ts';
import { unreadJobs } from '../jobs/unread.ts';
import { jobDir } from '../state/paths.ts';
import { DAY } from '../system/clock.ts';
import { labelled } from '../system/columns.ts';
import { describeHold, type Hold, readHold } from '../system/keep-awake.ts';
import { count, oneLine } from '../system/text.ts';
import { describeWindows, forecast, readWindows, WINDOW_NAMES } from '../usage/windows.ts';
import { entriesOfNight, groupOf, tallyOf } from './night.ts';

type Status = {
  windows: Record<string, { percent: number; resetsAt: string } | null>;
  /** When a limit strikes, if use goes on at its present rate. */
  limitAt: string | null;
  budget: BudgetStatus | null;
  /** The session's live job, else the next of any session, else the session's last. */
  job: Summary | null;
  ownJob: boolean;
  /** The session's job that has ended, else the repository's, if `job` is another. */
  lastJob: Summary | null;
  liveJobs: number;
  awake: Hold | null;
  /** The jobs of every project, while there is news of them. */
  night: { jobs: number; summary: string; needsYou: Summary[] } | null;
};

const MOST_NEEDING = 3;

export function statusOf(session: Session | undefined, now: number, cwd = process.cwd()): Status {
  const live = inTurn(contenders(), now).filter((job) => !endIfCalledOff(job, now));
  const own = session && entryOfSession(session.id);
  const entry = own && (!own.verdict || !live[0]) ? own : live[0] && readEntry(live[0].id);
  const all = allEntries();
  const last =
    own ??
    latestAround(
      cwd,
      all.filter(({ verdict }) => verdict),
    );
  const holds = live.flatMap(({ id }) => readHold(jobDir(id)) ?? []);
  const windows = readWindows(now);
  const strike = forecast(now);
  const iso = (at: number): string => new Date(at).toISOString();
  return {
    windows: Object.fromEntries(
      WINDOW_NAMES.map((name) => {
        const window = windows[name];
        return [name, window ? { percent: window.percent, resetsAt: iso(window.resetsAt) } : null];
      }),
    ),
    limitAt: strike ? iso(strike.at) : null,
    budget: (session && budgetStatus(session)) ?? null,
    job: entry ? summarize(entry) : null,
    ownJob: entry !== undefined && entry === own,
    lastJob: last && last !== entry && isNews(last) ? summarize(last) : null,
    liveJobs: live.length,
    awake: holds.find(({ held }) => held) ?? holds[0] ?? null,
    night: nightOf(all, now),
  };
}

function nightOf(all: Entry[], now: number): Status['night'] {
  const entries = entriesOfNight(all, now);
  const unread = new Set(unreadJobs().map(({ id }) => id));
  if (!entries.some(({ id, verdict }) => verdict && (now - verdict.at < DAY || unread.has(id)))) return null;
  const needsYou = entries.filter((entry) => groupOf(entry) === 'needs-you').map(summarize);
  return { jobs: entries.length, summary: tallyOf(entries), needsYou };
}

export function describeStatus(
  { budget, job, ownJob, lastJob, liveJobs: live, awake, night }: Status,
  now: number,
  width?: number,
): string {
  const usage = describeWindows(now);
  const sections = {
    Night: night
      ? [
          `${count(night.jobs, 'job')}: ${night.summary}.`,
          ...night.needsYou.slice(0, MOST_NEEDING).map(describeNeed),
          'All of it: overtime-ctl report --all',
        ]
      : [],
    Usage:
      usage.length > 0 ? usage : ['No figures yet. Claude Code reports them to the status line of a subscription.'],
    Budget: [budget ? describeBudget(budget) : 'None.'],
    Last: lastJob ? [describeJob(lastJob, now)] : [],
    Job: job
      ? [describeJob(job, now), `${ownJob ? '' : `In ${basename(job.project ?? '-')}: `}${job.task ?? ''}`]
      : ['None. /overtime schedules one.'],
    Others: live > 1 ? [`${count(live - 1, 'more job')}: overtime-ctl list`] : [],
    Awake: [awake ? describeHold(awake, now) : 'Not held awake.'],
  };
  return labelled(Object.entries(sections), width);
}

function describeNeed({ id, state, task, outcome }: Summary): string {
  return `${id} "${oneLine(task ?? '', 40)}", ${state}: ${oneLine(outcome ?? '', 160)}`;
}

function describeJob(job: Summary, now: number): string {
  const { id, state, reason } = job;
  const verb = readEntry(id).job?.queue && !job.runSessionId ? 'starts' : 'resumes';
  if (state === 'waiting') return `${id} ${verb} at ${momentOf(job, now)}${reason ? `, because ${reason}` : ''}.`;
  if (state === 'watching') return `${id} is standing by, because ${reason}.`;
  if (state === 'queued') return `${id} is queued${reason ? `: ${reason.replace(/\.$/, '')}` : ''}.`;
  if (state === 'cancelled') return `${id} ended at ${momentOf(job, now)}. ${job.outcome}`;
  if (state === 'running') return `${id} is running. Watch it: overtime-ctl logs -f ${id}`;
  return `${id} ended as ${state} at ${momentOf(job, now)}. ${job.outcome}`;
}
