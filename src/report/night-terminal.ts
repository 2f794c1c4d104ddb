import { formatDollars } from '../settings/values/amount.ts';
import { formatClock } from '../system/clock.ts';
import { fit, wrap } from '../system/columns.ts';
import { count } from '../system/text.ts';
import { briefCommands, GROUPS, leakWarnings, type NightReport, NO_JOBS, START_ALL } from './night-report.ts';
import type { Report } from './report.ts';
import { commandLines } from './terminal.ts';
import { changesOf, placeOf, stateOf, whenOf, whyOf } from './wording.ts';

const ID = 8;
const MOST_WAITING = 10;

/** Only a command may be wider than `width`. */
export function renderNight(night: NightReport, width = 80): string {
  const { jobs, summary, commits, spend } = night;
  if (jobs.length === 0) return NO_JOBS;
  const head = [
    ...leakWarnings(night).flatMap((warning) => wrap(warning, width, 3)),
    ...wrap(`${count(jobs.length, 'job')}: ${summary}.`, width, 3),
    ...(spend.tokens + commits > 0 ? [`${count(commits, 'commit')}, ${formatDollars(spend.usd)} at list prices.`] : []),
  ];
  const groups = GROUPS.flatMap(([group, title]) => {
    const all = jobs.filter((job) => job.group === group);
    const shown = group === 'to-come' || group === 'not-started' ? all.slice(0, MOST_WAITING) : all;
    const more = shown.length < all.length ? [[`and ${all.length - shown.length} more: overtime-ctl list`]] : [];
    const entries = shown.map((job, index) => [...(index ? [] : [title.toUpperCase()]), ...entry(job, width)]);
    return [
      ...entries,
      ...more,
      ...(group === 'not-started' && all.length > 1 ? [commandLines(START_ALL, width)] : []),
    ];
  });
  const foot = ['One job in full: overtime-ctl report ID', 'As a page:       overtime-ctl report --all --html'];
  return [head, ...groups, timeline(night, width), foot]
    .filter((lines) => lines.length > 0)
    .map((lines) => lines.join('\n'))
    .join('\n\n');
}

function entry(job: Report, width: number): string[] {
  const { id, task, question, remedy, spend, notes } = job;
  const inner = width - 2;
  const facts = [`Job ${id}`, placeOf(job), whenOf(job).replace(/ \(.*/, '')];
  const figures = [changesOf(job), spend && formatDollars(spend.usd)];
  const commands = [...(remedy ? [{ label: remedy.advice, steps: [remedy.command] }] : []), ...briefCommands(job)];
  const lines = [
    ...wrap(question && remedy ? `It asks: ${question}` : whyOf(job), inner, 6),
    ...[facts, figures].flatMap((parts) => wrap(parts.filter(Boolean).join(', '), inner, 2)),
    ...notes.flatMap((note) => wrap(note, inner, 2)),
    ...commands.flatMap((command) => {
      const joined = `${command.label}: ${command.steps.join(' && ')}`;
      return joined.length <= inner ? joined : commandLines(command, inner);
    }),
  ];
  return [fit(`${stateOf(job)}: ${task ?? id}`, width), ...lines.map((line) => `  ${line}`)];
}

/** A row for each job that ran, on one scale. */
function timeline({ jobs, asOf }: NightReport, width: number): string[] {
  const rows = jobs
    .map(({ id, spans }) => ({ id, spans, runs: spans.filter(({ kind }) => kind === 'run') }))
    .filter(({ runs }) => runs.length > 0)
    .sort((a, b) => (a.runs[0]?.from ?? 0) - (b.runs[0]?.from ?? 0));
  const from = rows[0]?.runs[0]?.from;
  if (from === undefined) return [];
  const to = Math.max(...rows.flatMap(({ runs }) => runs.map((run) => run.to)));
  const cells = width - ID;
  const cellOf = (at: number): number => Math.min(cells - 1, Math.floor(((at - from) / (to - from || 1)) * cells));
  const bars = rows.map(({ id, runs }) => {
    const bar = Array.from({ length: cells }, () => ' ');
    bar.fill('·', cellOf(runs[0]?.from ?? from), cellOf(runs.at(-1)?.to ?? to));
    for (const run of runs) bar.fill('█', cellOf(run.from), Math.max(cellOf(run.from), cellOf(run.to - 1)) + 1);
    return (id.padEnd(ID) + bar.join('')).trimEnd();
  });
  const [first, last] = [formatClock(from, asOf), formatClock(to, asOf)];
  return ['TIMELINE  █ working  · waiting', ...bars, ' '.repeat(ID) + first + last.padStart(cells - first.length)];
}
