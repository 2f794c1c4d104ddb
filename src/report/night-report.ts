import type { Entry } from '../jobs/store.ts';
import { checkouts } from './checkouts.ts';
import { leakWarning } from './leaks.ts';
import { entriesOfNight, type Group, groupOf, tallyOf } from './night.ts';
import { buildReport, type Report } from './report.ts';

/** The whole night. `jobs` has those that need the user first, and is otherwise in order of time. */
export type NightReport = {
  asOf: number;
  summary: string;
  commits: number;
  spend: { usd: number; tokens: number };
  jobs: (Report & { group: Group })[];
};

export const GROUPS: [Group, title: string][] = [
  ['needs-you', 'Needs you'],
  ['not-started', 'Did not start'],
  ['ended', 'Ended'],
  ['to-come', 'Still to come'],
];

export const START_ALL = { label: 'Go on with all of them', steps: ['overtime-ctl start --all'] };

export const NO_JOBS = 'There are no jobs yet. /overtime schedules one, and overtime-ctl add queues a task.';

export async function buildNightReport(all: Entry[], now: number): Promise<NightReport> {
  const entries = entriesOfNight(all, now);
  const shared = checkouts();
  const jobs = await Promise.all(
    entries.map(async (entry) => {
      const report = await buildReport(entry, now, shared);
      // The job that goes on from it counts its changes.
      return { ...report, ...(report.continuedBy && { work: undefined, commands: [] }), group: groupOf(entry) };
    }),
  );
  const sum = (figure: (job: Report) => number | undefined): number =>
    jobs.reduce((total, job) => total + (figure(job) ?? 0), 0);
  return {
    asOf: now,
    summary: tallyOf(entries),
    commits: sum(({ work }) => (work?.undone ? 0 : work?.count)),
    spend: { usd: sum(({ spend }) => spend?.usd), tokens: sum(({ spend }) => spend?.tokens) },
    jobs: GROUPS.flatMap(([group]) => jobs.filter((job) => job.group === group)),
  };
}

export function leakWarnings({ jobs }: NightReport): string[] {
  return jobs.flatMap(({ id, work }) => (work?.leaks.length ? `Job ${id}: ${leakWarning(work.leaks)}` : []));
}

/** What a job's short entry offers: a merge only of finished work. Its own report has every command. */
export function briefCommands({ commands, state }: Report): Report['commands'] {
  return commands.filter(({ name }) => name !== 'continue' && (name !== 'merge' || state === 'done'));
}
