import { AGENT_LOG } from '../git/own-files.ts';
import { formatAmount, formatDollars, formatTokens } from '../settings/values/amount.ts';
import { formatClock, formatSpan } from '../system/clock.ts';
import { fit, wrap } from '../system/columns.ts';
import { count } from '../system/text.ts';
import type { Report } from './report.ts';
import { bySize, linesOf, modelsOf, priceNote, REFUSERS, timeIn } from './wording.ts';
import type { Touched } from './work.ts';

type Section = (report: Report, width: number, rows: number) => string[];

/** Each section with its label, in about `rows` rows (two at least) of `width` columns. */
export function sectionsOf(report: Report, width: number, rows: number): [label: string, lines: string[]][] {
  const sections = { Verify, Timeline, Commits, Files, Changed, Ignored, Now, Spend, Refused, Killed, Log, Said };
  return Object.entries(sections).map(([label, section]) => [label, section(report, width, rows)]);
}

const Verify: Section = ({ verification }, width, rows) => {
  if (!verification?.failure) return [];
  const { command, failure, output } = verification;
  const end = output.split('\n').filter((line) => line.trim());
  return [`\`${command}\` ${failure}`, ...end.slice(1 - rows)].map((line) => fit(line, width));
};

const Timeline: Section = ({ id, timeline, spans, asOf }, width, rows) => {
  const runs = spans.filter(({ kind }) => kind === 'run').length;
  const limits = timeline.filter(({ type }) => type === 'limit').length;
  const times = `Worked ${formatSpan(timeIn(spans, 'run'))} in ${count(runs, 'run')}, waited ${formatSpan(timeIn(spans, 'wait', 'watch'))}`;
  const summary = runs > 0 ? [`${times}${limits > 0 ? `, hit ${count(limits, 'limit')}` : ''}`] : [];

  const room = 2 * rows;
  const minor = ['snapshot', 'checkpoint', 'killed', 'end'];
  const events = timeline.length > room ? timeline.filter(({ type }) => !minor.includes(type)) : timeline;
  const lines = events.map(({ at, text }) => fit(`${formatClock(at, asOf)} ${text}`, width));
  const gap = `… ${lines.length - room + 1} more: overtime-ctl logs ${id}`;
  return [...summary, ...(lines.length > room ? [...lines.slice(0, rows - 1), gap, ...lines.slice(-rows)] : lines)];
};

const Commits: Section = ({ work }, width, rows) => {
  if (!work?.git) return [];
  if (work.count === 0) return ['None'];
  const { added, removed } = linesOf(work.files);
  const newest = work.commits.slice(1 - rows);
  const which = newest.length < work.count ? `; the last${newest.length > 1 ? ` ${newest.length}` : ''}:` : '';
  return [
    `${work.count}, changing ${count(work.files.length, 'file')} (+${added} -${removed})${which}`,
    ...newest.map(({ sha, subject }) => fit(`${sha.slice(0, 7)} ${subject}`, width)),
  ];
};

const Files: Section = ({ work }, width, rows) => {
  const paths = bySize(work?.files ?? []).map(({ path }) => path);
  return listed('', paths, width, Math.ceil(rows / 2));
};

const Changed: Section = ({ work }, width, rows) =>
  listed(work?.git ? 'Not committed: ' : '', work?.outsideCommits.map(withChange) ?? [], width, Math.ceil(rows / 2));

const Ignored: Section = ({ work }, width, rows) =>
  listed('', work?.ignored.map(withChange) ?? [], width, Math.ceil(rows / 2));

const Now: Section = ({ work }, width, rows) => {
  if (!work?.git || !work.uncommitted) return [];
  const paths = work.uncommitted.map(({ path }) => path);
  const moved = {
    unmoved: [],
    'built on': ['HEAD has later commits, which are not counted above.'],
    elsewhere: ['HEAD no longer holds the commits above.'],
  };
  return [
    ...(paths.length > 0
      ? listed('Uncommitted as of now: ', paths, width, Math.ceil(rows / 2))
      : ['Nothing is uncommitted as of now.']),
    ...(work.count > 0 && work.since ? moved[work.since] : []),
  ];
};

const Spend: Section = (report, width, rows) => {
  const { spend, caps } = report;
  if (!spend) return [];
  const budget = caps?.budgets.length ? ` (cap: ${caps.budgets.map(formatAmount).join(', ')})` : '';
  const all = modelsOf(report);
  const models = all.length > rows ? all.slice(0, rows - 1) : all;
  return [
    `${formatDollars(spend.usd)}, ${formatTokens(spend.tokens)}${budget}`,
    ...wrap(priceNote(report), width, 2),
    ...models.map((it) => `${it.model}: ${formatDollars(it.usd)}, ${formatTokens(it.tokens)}`),
    ...(all.length > models.length ? [`and ${all.length - models.length} more models`] : []),
  ].map((line) => fit(line, width));
};

const Refused: Section = ({ refusals, runSessionId }, width, rows) => {
  if (refusals.length === 0) return runSessionId ? ['Nothing'] : [];
  const explained = 2 * refusals.length <= rows;
  const shown = explained || refusals.length < rows ? refusals : refusals.slice(0, Math.max(rows - 2, 1));
  const refusers = refusals.map(({ by }) => REFUSERS[by]);
  const tally = [...new Set(refusers)].map((name) => `${refusers.filter((one) => one === name).length} by ${name}`);
  return [
    ...(explained ? [] : [fit(tally.join(', '), width)]),
    ...shown.flatMap(({ tool, input, reason, by }) => [
      fit(tool === 'Bash' ? input : `${tool} ${input}`, width),
      ...(explained ? [`  ${fit(`By ${REFUSERS[by]}: ${reason}`, width - 2)}`] : []),
    ]),
    ...(shown.length < refusals.length && rows > 2 ? [`and ${refusals.length - shown.length} more`] : []),
  ];
};

const Killed: Section = ({ killed }, width, rows) => {
  const names = killed.map(({ command, unfinished }) => `${unfinished ? '(unfinished) ' : ''}${command}`);
  return listed('', [...new Set(names)], width, rows);
};

const Log: Section = ({ log }, width, rows) => {
  if (!log) return [];
  const entry = log.text.slice(log.text.lastIndexOf('\n## ') + 1).replace(/^## /, '');
  const lines = entry.split('\n').filter((line) => line.trim());
  return [
    `${AGENT_LOG}${log.changedSince ? ' (changed since the run)' : ''}, last entry:`,
    ...lines
      .slice(0, rows - 1)
      .map((line, index) => fit(index === rows - 2 && lines.length >= rows ? `${line} …` : line, width)),
  ];
};

const Said: Section = ({ lastMessage }, width, rows) => wrap(lastMessage ?? '', width, rows);

function withChange({ path, change }: Touched): string {
  return `${path} (${change})`;
}

/** As many of the names as fit, and the count of the rest. */
function listed(lead: string, names: string[], width: number, rows: number): string[] {
  const cut = names.slice(0, 30).map((name) => fit(name, width - lead.length - 18));
  for (let taken = cut.length; taken > 0; taken--) {
    const rest = taken < names.length ? ` and ${names.length - taken} more` : '';
    const lines = wrap(lead + cut.slice(0, taken).join(', ') + rest, width, rows + 1);
    if (lines.length <= rows || taken === 1) return lines.slice(0, rows);
  }
  return [];
}
