import { formatAmount } from '../../settings/values/amount.ts';
import type { Report } from '../report.ts';
import type { Axis } from './axis.ts';
import { type Content, html } from './markup.ts';

type Point = [at: number, value: number];
/** A line is drawn in pieces, with nothing where nothing was measured. */
type Line = { name: string; label: string; pieces: Point[][] };
type Plot = { title: string; lines: Line[]; cap?: { value: number; label: string } };

const MOST_POINTS = 200;

/** Dollars, and tokens too if they are capped. */
export function spendPlots({ spend, caps, spans, billing }: Report, axis: Axis): Content {
  if (!spend?.series.length) return undefined;
  const start = spans.find(({ kind }) => kind === 'run')?.from ?? axis.from;
  const pauses = spans.flatMap(({ kind, from, to }) => (kind === 'run' ? [from, to] : []));
  return (['usd', 'tokens'] as const).map((unit) => {
    const cap = caps?.budgets.filter((budget) => budget.unit === unit).sort((a, b) => a.value - b.value)[0];
    if (unit === 'tokens' && !cap) return undefined;
    const total = formatAmount({ unit, value: spend[unit] });
    // Without these the line would climb through a wait.
    const level = [start, ...pauses, axis.to].map(
      (at): Point => [at, spend.series.findLast((point) => point.at <= at)?.[unit] ?? 0],
    );
    const points = [...spend.series.map((point): Point => [point.at, point[unit]]), ...level].sort(
      (a, b) => a[0] - b[0],
    );
    return plot(axis, {
      title: unit === 'tokens' ? 'Tokens' : billing === 'subscription' ? 'Spend at list price' : 'Spend',
      lines: [{ name: 'spend', label: cap ? total : `${total}, no cap`, pieces: [points] }],
      cap: cap && { value: cap.value, label: `${formatAmount(cap)} cap` },
    });
  });
}

export function windowPlot({ windows, spans, caps }: Report, axis: Axis): Content {
  const stride = Math.ceil(windows.length / MOST_POINTS);
  const line = (name: 'fiveHour' | 'sevenDay', label: string): Line[] => {
    const all = windows.flatMap((sample): Point[] => (sample[name] === undefined ? [] : [[sample.at, sample[name]]]));
    const pieces = spans.flatMap(({ kind, from, to }) => {
      const inside = kind === 'run' ? all.filter(([at]) => at >= from && at <= to) : [];
      const last = inside.at(-1);
      return last ? [[...inside.filter((_, index) => index % stride === 0), last, [to, last[1]] as Point]] : [];
    });
    const peak = all.reduce((most, [, value]) => Math.max(most, value), 0);
    return pieces.length > 0 ? [{ name, label: `${label}, peak ${Math.round(peak)}%`, pieces }] : [];
  };
  const lines = [...line('fiveHour', '5-hour'), ...line('sevenDay', 'Weekly')];
  const value = 100 - (caps?.reserve ?? 0);
  const cap = { value, label: value < 100 ? `${value}%, the rest is reserved` : '100% limit' };
  return lines.length > 0 && plot(axis, { title: 'Usage windows', lines, cap });
}

function plot({ x, ticks }: Axis, { title, lines, cap }: Plot): Content {
  const top = Math.max(cap?.value ?? 0, ...lines.flatMap(({ pieces }) => pieces.flat().map(([, value]) => value))) || 1;
  const y = (value: number): number => Number((100 - (value / top) * 94).toFixed(2));
  const paths = lines.map(({ name, pieces }) =>
    pieces.map((points) => {
      const along = points.map(([at, value]) => `${x(at)},${y(value)}`).join(' ');
      const floor = `${x(points.at(-1)?.[0] ?? 0)},100 ${x(points[0]?.[0] ?? 0)},100`;
      return html`<g class="${name}"><polygon points="${along} ${floor}"/><polyline points="${along}"/></g>`;
    }),
  );
  const grid = ticks.map(({ at }) => html`<line x1="${x(at)}%" x2="${x(at)}%" y2="100%"/>`);
  // The cap is named in the legend, where no line can run through its label.
  const keys = [...lines, ...(cap ? [{ name: 'cap', label: cap.label }] : [])];
  const level = cap && html`<line class="cap" x2="100%" y1="${y(cap.value)}%" y2="${y(cap.value)}%"/>`;
  return html`<figure><figcaption><h3>${title}</h3><ul>${keys.map(({ name, label }) => html`<li class="${name}">${label}</li>`)}</ul></figcaption>
<svg class="plot" role="img" aria-label="${title} over time"><g class="grid">${grid}<line x2="100%" y1="100%" y2="100%"/></g>
<svg viewBox="0 0 100 100" preserveAspectRatio="none">${paths}</svg>${level}</svg></figure>`;
}
