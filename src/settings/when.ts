import { HOUR, MINUTE } from '../system/clock.ts';
import { Misuse } from '../system/errors.ts';
import { HORIZON, spanOf } from './duration.ts';
import { quoted, tidy, unreadable } from './typed.ts';

const ADVICE = 'Try 90m, 2h30m or 3am.';
const WEEKDAYS = ['sunday', 'monday', 'tuesday', 'wednesday', 'thursday', 'friday', 'saturday'];
const CLOCK = /^(\d{1,2})(?:[:.](\d\d)(?::(\d\d))?)? ?(?:([ap])\.?(?:m\.?)?)?$/;
const DATED = /^(\d{4}-\d\d-\d\d)(?:(?:t| | at )(\d\d:\d\d(?::\d\d(?:\.\d+)?)?) ?(z|utc|[+-]\d\d(?::?\d\d)?)?)?$/;

type Clock = [hour: number, minute: number, second: number];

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
  const clock = clockOf(time);
  // "tonight 11:30" could be either half of the day.
  if (!clock || (day === 'tonight' && clock[0] >= 6 && clock[0] <= 12)) return undefined;
  const moments = daysAhead(day, new Date(now).getDay()).flatMap((days) => momentsOf(clock, days, now));
  return moments.find((at) => at >= now) ?? moments[0];
}

function clockOf(text: string): Clock | undefined {
  const [, hours, minutes, seconds, half] = CLOCK.exec({ noon: '12pm', midnight: '12am' }[text] ?? text) ?? [];
  const [hour, minute, second] = [Number(hours), Number(minutes ?? 0), Number(seconds ?? 0)];
  if (!(half || minutes) || minute > 59 || second > 59 || hour > (half ? 12 : 23)) return undefined;
  return [half ? (hour % 12) + (half === 'p' ? 12 : 0) : hour, minute, second];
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

/** When the clock shows this time: twice on the night it goes back, and a little later if it skips the time. */
function momentsOf([hour, minute, second]: Clock, days: number, now: number): number[] {
  const today = new Date(now);
  const first = new Date(today.getFullYear(), today.getMonth(), today.getDate() + days, hour, minute, second);
  const setBack = new Date(first.getTime() + 3 * HOUR).getTimezoneOffset() - first.getTimezoneOffset();
  const again = new Date(first.getTime() + setBack * MINUTE);
  const repeats = setBack > 0 && again.getHours() === hour && again.getMinutes() === minute;
  return repeats ? [first.getTime(), again.getTime()] : [first.getTime()];
}
