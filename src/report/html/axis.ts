import { DAY, formatClock, HOUR, MINUTE, SECOND } from '../../system/clock.ts';
import type { Span } from '../timeline.ts';

/** The time axis that all lanes and plots share. `x` is a percentage of the width. */
export type Axis = { from: number; to: number; x: (at: number) => number; ticks: { at: number; label: string }[] };

const STEPS = [
  ...[1, 2, 3, 5, 10, 15, 30].map((n) => n * SECOND),
  ...[1, 2, 5, 15, 30].map((n) => n * MINUTE),
  ...[1, 2, 3, 6, 12].map((n) => n * HOUR),
];
/** A label with seconds or a weekday is half as long again as one without. */
const MOST_TICKS = { short: 9, long: 6 };
/** Room for two labels. */
const SHORTEST = 3 * SECOND;

/** `spans` hold at least one run. */
export function axisOf(spans: Span[]): Axis {
  const runs = spans.filter(({ kind }) => kind === 'run');
  const ends = (some: Span[]): [number, number] => [
    Math.min(...some.map((span) => span.from)),
    Math.max(...some.map((span) => span.to)),
  ];
  const [[start, end], [first, last]] = [ends(spans), ends(runs)];
  // Days of waiting must not squeeze an hour of work into a line. The lane marks a wait that is cut.
  const margin = Math.max(last - first, SHORTEST) / 2;
  const from = Math.max(start, first - margin);
  const to = Math.max(from + SHORTEST, Math.min(end, last + margin));
  const x = (at: number): number => Math.round(Math.min(Math.max((at - from) / (to - from), 0), 1) * 10_000) / 100;

  const fits = (size: number): boolean =>
    (to - from) / size <= MOST_TICKS[size < MINUTE || size >= 6 * HOUR ? 'long' : 'short'];
  const step = STEPS.find(fits) ?? Math.ceil((to - from) / MOST_TICKS.long / DAY) * DAY;
  const offset = new Date(from).getTimezoneOffset() * MINUTE;
  const ticks: Axis['ticks'] = [];
  for (let at = Math.ceil((from - offset) / step) * step + offset; at <= to; at += step) {
    if (x(at) > 3 && x(at) < 97) ticks.push({ at, label: labelOf(at, step) });
  }
  return { from, to, x, ticks };
}

function labelOf(at: number, step: number): string {
  const date = new Date(at);
  if (step < MINUTE) return date.toTimeString().slice(0, 8);
  if (step >= DAY) return date.toDateString().slice(4, 10);
  return `${step >= 6 * HOUR ? date.toDateString().slice(0, 4) : ''}${formatClock(at, at)}`;
}
