import { formatClock, formatSpan, SECOND } from '../../system/clock.ts';
import type { Report } from '../report.ts';
import type { Span } from '../timeline.ts';
import { type Axis, axisOf } from './axis.ts';
import { badge } from './glance.ts';
import { type Content, html } from './markup.ts';
import { spendPlots, windowPlot } from './plots.ts';

const KINDS = { run: 'Working', wait: 'Waiting', watch: 'Standing by' };
const KEYS = {
  ...KINDS,
  break: 'Cut short here',
  limit: 'Limit',
  deadline: 'Time cap',
  commit: 'Commit',
  refusal: 'Refused',
};
const MOST_MARKS = 500;
/** Of more labels than this, a phone shows every other. */
const FEW_TICKS = 4;

type Lane = { drawing: Content; keys: string[] };

/** A job on one time axis. Positions are percentages, so it fits any width while its text keeps its size. */
export function chart(report: Report): Content {
  if (!firstRun(report)) return undefined;
  const axis = axisOf(report.spans);
  const { drawing, keys } = lane(report, report.spans, axis);
  return html`<section class="card chart" aria-label="The night">
<figure><figcaption><h2>The night</h2>${legend(keys)}</figcaption>${drawing}</figure>
${spendPlots(report, axis)}${windowPlot(report, axis)}${labels(axis)}
</section>`;
}

/** A lane for each job that ran, from its first run on: the wait for its turn is the work of the lanes above. */
export function nightChart(jobs: Report[]): Content {
  const ran = jobs
    .flatMap((job) => {
      const start = firstRun(job)?.from;
      return start === undefined ? [] : { job, start, spans: job.spans.filter(({ from }) => from >= start) };
    })
    .sort((a, b) => a.start - b.start);
  if (ran.length === 0) return undefined;
  const axis = axisOf(ran.flatMap(({ spans }) => spans));
  const lanes = ran.map(({ job, spans }) => ({ job, ...lane(job, spans, axis) }));
  const rows = lanes.map(
    ({ job, drawing }) => html`<p><a href="#job-${job.id}">${job.task ?? job.id}</a>${badge(job)}</p>${drawing}`,
  );
  return html`<section class="card chart" id="timeline" tabindex="-1"><figure><figcaption><h2>Timeline</h2>${legend(lanes.flatMap(({ keys }) => keys))}</figcaption>
<div class="rack">${rows}${labels(axis)}</div></figure></section>`;
}

function firstRun({ spans }: Report): Span | undefined {
  return spans.find(({ kind }) => kind === 'run');
}

function lane({ timeline, work, refusals, caps, asOf }: Report, spans: Span[], { from, to, x, ticks }: Axis): Lane {
  const bands = spans.map((span) => {
    const [left, width] = [x(span.from), Number((x(span.to) - x(span.from)).toFixed(2))];
    const length = formatSpan(span.to - span.from);
    const label =
      width >= 7 + length.length / 2 &&
      html`<text class="${width < 20 ? 'wide' : ''}" x="${left + width / 2}%" y="20">${length}</text>`;
    return html`<g class="${span.kind}"><title>${KINDS[span.kind]} from ${formatClock(span.from, asOf)}, for ${length}</title><rect x="${left}%" y="4" width="${width}%" height="24" rx="3"/>${label}</g>`;
  });
  const within = <T extends { at: number }>(all: T[]): T[] =>
    all.filter(({ at }) => at >= Math.max(from, spans[0]?.from ?? 0) - SECOND && at <= to).slice(-MOST_MARKS);
  const tick = (name: string, at: number, top: number, bottom: number, title: string): Content =>
    html`<line class="${name}" x1="${x(at)}%" x2="${x(at)}%" y1="${top}" y2="${bottom}"><title>${formatClock(at, asOf)} ${title}</title></line>`;
  const cuts = [spans.some((span) => span.from < from) && 2, spans.some((span) => span.to > to) && 98];
  const marks = {
    break: cuts.flatMap((place) =>
      place
        ? html`<svg class="break" x="${place}%"><path class="gap" d="M3 2 -3 30"/><path d="M0 1 -6 31M6 1 0 31"/></svg>`
        : [],
    ),
    limit: within(timeline.filter(({ type }) => type === 'limit')).map(({ at, text }) =>
      tick('limit', at, 1, 31, text),
    ),
    deadline: within(caps?.deadline ? [{ at: caps.deadline }] : []).map(({ at }) =>
      tick('deadline', at, 1, 31, 'Time cap'),
    ),
    commit: within(work?.commits ?? []).map(({ at, subject }) => tick('commit', at, 33, 40, subject.slice(0, 200))),
    refusal: within(refusals).map(
      ({ at, input }) =>
        html`<circle class="refusal" cx="${x(at)}%" cy="36.5" r="4"><title>Refused: ${input}</title></circle>`,
    ),
  };
  const grid = ticks.map(({ at }) => html`<line x1="${x(at)}%" x2="${x(at)}%" y2="100%"/>`);
  const told = spans.slice(0, 12).map((span) => `${KINDS[span.kind]} ${formatSpan(span.to - span.from)}`);
  return {
    drawing: html`<svg class="lanes" height="44" role="img" aria-label="${told.join(', ')}"><g class="grid">${grid}</g>${bands}${Object.values(marks)}</svg>`,
    keys: [
      ...spans.map(({ kind }) => kind),
      ...Object.entries(marks).flatMap(([name, all]) => (all.length ? name : [])),
    ],
  };
}

function legend(used: string[]): Content {
  const keys = Object.entries(KEYS).filter(([name]) => used.includes(name));
  return html`<ul>${keys.map(([name, label]) => html`<li class="${name}">${label}</li>`)}</ul>`;
}

function labels({ ticks, x }: Axis): Content {
  const texts = ticks.map(({ at, label }, index) => {
    return html`<text class="${ticks.length > FEW_TICKS && index % 2 ? 'wide' : ''}" x="${x(at)}%" y="16">${label}</text>`;
  });
  return html`<svg class="axis" height="20" aria-hidden="true">${texts}</svg>`;
}
