import { DateTime } from 'luxon';
import { MINUTE } from '../../system/clock.ts';
import { Misuse } from '../../system/errors.ts';
import { HORIZON, spanOf } from './duration.ts';
import { leadingTime, momentsOn } from './time-of-day.ts';
import { quoted, tidy, unreadable } from './typed.ts';

const ADVICE = 'Try 90m, 2h30m or 3am.';
const WEEKDAYS = ['sunday', 'monday', 'tuesday', 'wednesday', 'thursday', 'friday', 'saturday'];
const DATED = /^(\d{4}-\d\d-\d\d)(?:(?:t| | at )(\d\d:\d\d(?::\d\d(?:\.\d+)?)?) ?(z|utc|[+-]\d\d(?::?\d\d)?)?)?$/;

/** The moment meant by `2h30m`, `90` (minutes), `3am`, `tomorrow 8am` or an ISO time, on the machine's clock. */
export function parseWhen(text: string, now: number): number {
  const typed = tidy(text);
  if (/^(\d\d?\.[0-5]\d|0\d{3})$/.test(typed)) {
    throw unreadable(text, 'a time', 'It could be a clock time or minutes: write 15:30 or 90m.');
  }
  const at = readWhen(text, now);
  if (at === undefined || Number.isNaN(at)) throw unreadable(text, 'a time', ADVICE);
  if (at < now) throw new Misuse(`${quoted(text)} is in the past. ${ADVICE}`);
  if (at > now + HORIZON) throw new Misuse(`${quoted(text)} is more than 31 days away. ${ADVICE}`);
  return at;
}

/** As `parseWhen`, but unchecked, and undefined for words that do not have the form of a time. */
export function readWhen(text: string, now: number): number | undefined {
  const typed = tidy(text);
  return afterSpan(typed, now) ?? onDate(typed) ?? onClock(typed, now);
}

function afterSpan(typed: string, now: number): number | undefined {
  if (typed === 'now') return now;
  const [, minus, rest = ''] = /^(?:in |after |\+ ?|([-−]))?(.*?)(?: from now| later)?$/.exec(typed) ?? [];
  const span = spanOf(rest, MINUTE);
  return span === undefined ? undefined : now + (minus ? -span : span);
}

function onDate(typed: string): number | undefined {
  const [, day, time = '00:00', zone = ''] = DATED.exec(typed.replace(/^(at|on) /, '')) ?? [];
  // Date.parse would turn 30 February into March.
  if (!day || new Date(day).getUTCDate() !== Number(day.slice(-2))) return undefined;
  const offset = zone.replace(/^(z|utc)$/, 'Z').replace(/^([+-]\d\d)$/, '$1:00');
  return Date.parse(`${day}T${time}${offset}`);
}

function onClock(typed: string, now: number): number | undefined {
  const words = typed.split(/,? /).filter((word) => !['at', 'on', '@'].includes(word));
  const day = words.find((word) => /^(today|tonight|tomorrow)$/.test(word) || weekdayOf(word) >= 0);
  const time = words.filter((word) => word !== day).join(' ');
  const { time: clock, rest } = leadingTime(time) ?? {};
  // "tonight 11:30" could be either half of the day.
  if (!clock || rest || (day === 'tonight' && clock.hour >= 6 && clock.hour <= 12)) return undefined;
  const today = DateTime.fromMillis(now);
  const moments = daysAhead(day, today.weekday).flatMap((days) => momentsOn(today.plus({ days }), clock));
  return moments.find((at) => at >= now) ?? moments[0];
}

function weekdayOf(word: string): number {
  return word.length < 3 ? -1 : WEEKDAYS.findIndex((name) => name.startsWith(word));
}

function daysAhead(day: string | undefined, today: number): number[] {
  if (day === 'today') return [0];
  if (day === 'tomorrow') return [1];
  if (!day || day === 'tonight') return [0, 1];
  const days = (weekdayOf(day) - today + 7) % 7;
  return [days, days + 7];
}
