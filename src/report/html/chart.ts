import { formatClock, formatSpan } from '../../system/clock.ts';
import type { Report } from '../report.ts';
import { type Axis, axisOf } from './axis.ts';
import { type Content, html } from './markup.ts';
import { spendPlots, windowPlot } from './plots.ts';

const KINDS = { run: 'Working', wait: 'Waiting', watch: 'Standing by' };
const MOST_MARKS = 500;

/** The night on one time axis. Positions are percentages, so it fits any width while its text keeps its size. */
export function chart(report: Report): Content {
  if (!report.spans.some(({ kind }) => kind === 'run')) return undefined;
  const axis = axisOf(report.spans);
  const labels = axis.ticks.map(({ at, label }) => html`<text x="${axis.x(at)}%" y="16">${label}</text>`);
  return html`<section class="card chart" aria-label="The night">
${activity(report, axis)}${spendPlots(report, axis)}${windowPlot(report, axis)}
<svg class="axis" height="20" aria-hidden="true">${labels}</svg>
</section>`;
}

function activity({ spans, timeline, work, refusals, caps, asOf }: Report, { from, to, x }: Axis): Content {
  const bands = spans.map((span) => {
    const [left, width] = [x(span.from), Number((x(span.to) - x(span.from)).toFixed(2))];
    const length = formatSpan(span.to - span.from);
    const label =
      width >= 8 && html`<text class="${width < 18 ? 'wide' : ''}" x="${left + width / 2}%" y="29">${length}</text>`;
    return html`<g class="${span.kind}"><title>${KINDS[span.kind]} from ${formatClock(span.from, asOf)}, for ${length}</title><rect x="${left}%" y="10" width="${width}%" height="30" rx="4"/>${label}</g>`;
  });
  const within = <T extends { at: number }>(all: T[]): T[] =>
    all.filter(({ at }) => at >= from - 1000 && at <= to).slice(-MOST_MARKS);
  const tick = (name: string, at: number, top: number, bottom: number, title: string): Content =>
    html`<line class="${name}" x1="${x(at)}%" x2="${x(at)}%" y1="${top}" y2="${bottom}"><title>${formatClock(at, asOf)} ${title}</title></line>`;
  const marks = {
    limit: within(timeline.filter(({ type }) => type === 'limit')).map(({ at, text }) =>
      tick('limit', at, 4, 46, text),
    ),
    deadline: within(caps?.deadline ? [{ at: caps.deadline }] : []).map(({ at }) =>
      tick('deadline', at, 4, 46, 'Time cap'),
    ),
    commit: within(work?.commits ?? []).map(({ at, subject }) => tick('commit', at, 49, 58, subject.slice(0, 200))),
    refusal: within(refusals).map(
      ({ at, input }) =>
        html`<circle class="refusal" cx="${x(at)}%" cy="53.5" r="4.5"><title>Refused: ${input}</title></circle>`,
    ),
  };
  const names = { ...KINDS, limit: 'Limit', deadline: 'Time cap', commit: 'Commit', refusal: 'Refused' };
  const used = [
    ...spans.map(({ kind }) => kind),
    ...Object.entries(marks).flatMap(([name, all]) => (all.length ? name : [])),
  ];
  const keys = Object.entries(names).map(
    ([name, label]) => used.includes(name) && html`<li class="${name}">${label}</li>`,
  );
  return html`<figure><figcaption><h2>The night</h2><ul>${keys}</ul></figcaption>
<svg class="lanes" height="62" role="img" aria-label="Waits, runs, limits and commits over time">${bands}${Object.values(marks)}</svg></figure>`;
}
