import { DAY, HOUR, MINUTE, SECOND } from '../../system/clock.ts';
import { Misuse } from '../../system/errors.ts';
import { NUMBER, quoted, tidy, unreadable } from './typed.ts';

/** The furthest ahead that anything is scheduled. */
export const HORIZON = 31 * DAY;

const UNITS: [name: RegExp, length: number][] = [
  [/^(w|wks?|weeks?)$/, 7 * DAY],
  [/^(d|days?)$/, DAY],
  [/^(h|hrs?|hours?)$/, HOUR],
  [/^(m|mins?|minutes?)$/, MINUTE],
  [/^(s|secs?|seconds?)$/, SECOND],
  [/^(ms|milliseconds?)$/, 1],
];
const PART = new RegExp(`(${NUMBER}) ?([a-z]*?)(?:,? and |,? |,|(?=\\d)|$)`, 'gy');

/** Milliseconds in `90s` or `2h30m`. A plain number counts `bareUnit` ms each, such as `SECOND`. */
export function parseDuration(text: string, bareUnit: number): number {
  const span = spanOf(tidy(text), bareUnit);
  if (span === undefined) throw unreadable(text, 'a length of time', 'Try 45s, 90m or 2h30m.');
  if (span > HORIZON) throw new Misuse(`${quoted(text)} is too long. The most is 31 days.`);
  return span;
}

/** The length of a lower-case duration, or undefined if it is not one. */
export function spanOf(typed: string, bareUnit: number): number | undefined {
  const text = typed.replace(/^half an hour$/, '30m').replace(/^(an?|one) (?=[a-z]{3})/, '1');
  let total = 0;
  let read = 0;
  let previous = Number.POSITIVE_INFINITY;
  for (const [part, digits, name] of text.matchAll(PART)) {
    const unit = name ? UNITS.find(([names]) => names.test(name))?.[1] : impliedUnit(previous, bareUnit);
    if (!unit || unit >= previous || (!name && read + part.length < text.length)) return undefined;
    total += Number(digits) * unit;
    read += part.length;
    previous = unit;
  }
  return read > 0 && read === text.length ? Math.round(total) : undefined;
}

/** Exact, where `formatSpan` rounds: `1h30m5s`. */
export function formatDuration(span: number): string {
  let rest = span;
  const parts = Object.entries({ d: DAY, h: HOUR, m: MINUTE, s: SECOND, ms: 1 }).map(([name, unit]) => {
    const whole = Math.floor(rest / unit);
    rest %= unit;
    return whole ? `${whole}${name}` : '';
  });
  return parts.join('') || '0s';
}

/** `2h30` means minutes, and `1m30` seconds. */
function impliedUnit(previous: number, bareUnit: number): number | undefined {
  if (previous === Number.POSITIVE_INFINITY) return bareUnit;
  return previous === HOUR || previous === MINUTE ? previous / 60 : undefined;
}
