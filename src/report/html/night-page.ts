import type { Job } from '../../jobs/job.ts';
import type { Entry } from '../../jobs/store.ts';
import { formatDollars } from '../../settings/values/amount.ts';
import { stateFile } from '../../state/paths.ts';
import { formatSpan } from '../../system/clock.ts';
import { capitalized, count, oneLine } from '../../system/text.ts';
import { type Checkouts, checkouts } from '../checkouts.ts';
import { briefCommands, GROUPS, leakWarnings, type NightReport, NO_JOBS, START_ALL } from '../night-report.ts';
import type { Report } from '../report.ts';
import { changesOf, timeIn } from '../wording.ts';
import { changeLists } from './changes.ts';
import { nightChart } from './chart.ts';
import { writeDocument } from './document.ts';
import { alert, command, facts, notes, toneOf, verdict } from './glance.ts';
import { type Content, html } from './markup.ts';
import { ignoredFiles, lastMessage, refused, wholeTask } from './sections.ts';

/** Writes the night's page into the private state folder, and returns its path. */
export async function writeNightPage(night: NightReport, entries: Entry[]): Promise<string> {
  const { jobs, summary, commits, spend, asOf } = night;
  const ran = jobs.filter(({ work }) => work).length;
  const shared = checkouts();
  const sections = GROUPS.map(async ([group, title]) => {
    const members = jobs.filter((job) => job.group === group);
    const cards = members.map((report) => card(report, entries.find(({ id }) => id === report.id)?.job, ran, shared));
    const startAll = group === 'not-started' && members.length > 1 && command(START_ALL);
    return cards.length > 0 && html`<section><h2>${title}</h2>${startAll}${await Promise.all(cards)}</section>`;
  });
  const chart = nightChart(jobs);
  const worked = timeIn(
    jobs.flatMap(({ spans }) => spans),
    'run',
  );
  const totals = [
    count(jobs.length, 'job'),
    ...(ran > 0
      ? [`worked ${formatSpan(worked)}`, count(commits, 'commit'), `${formatDollars(spend.usd)} at list prices`]
      : []),
  ];
  const headline = capitalized(summary) || 'No jobs';
  const body = html`<header>
${leakWarnings(night).map(alert)}
<h1>${headline}</h1>
<p class="facts">${jobs.length > 0 ? totals.map((total) => html`<span>${total}</span>`) : NO_JOBS}${chart && html`<a href="#timeline">Timeline</a>`}</p>
</header>
<main>${await Promise.all(sections)}${chart}</main>`;
  return writeDocument(stateFile('night.html'), headline, body, asOf);
}

/** `among` is how many jobs share the page's lines of diff. */
async function card(report: Report, job: Job | undefined, among: number, shared: Checkouts): Promise<Content> {
  const { id, task, spend, spans, work } = report;
  const worked = timeIn(spans, 'run');
  const figures = [changesOf(report), worked > 0 && `worked ${formatSpan(worked)}`, spend && formatDollars(spend.usd)];
  const said = !report.remedy && oneLine(report.lastMessage?.split('\n\n')[0] ?? '', 240);
  const more = [
    lastMessage(report),
    wholeTask(report),
    await changeLists(report, job, among, shared),
    ignoredFiles(report),
    refused(report),
    command({ label: 'Its own page, with plots and its log', steps: [`overtime-ctl report ${id} --html`] }),
  ];
  return html`<article class="card job ${toneOf(report)}" id="job-${id}" tabindex="-1">
${facts(report)}<h3>${task ?? `Job ${id}`}</h3>
<div class="columns"><div>${verdict(report)}${said && html`<blockquote>${said}</blockquote>`}${notes(report)}
<p class="facts sums">${figures.map((figure) => !!figure && html`<span>${figure}</span>`)}</p></div>
<div class="steps">${briefCommands(report).map(command)}</div></div>
<details class="more"><summary>${work ? 'Last message and diffs' : 'Details'}</summary>${more}</details>
</article>
`;
}
