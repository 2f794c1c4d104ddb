import { DateTime, Info, type Zone } from 'luxon';
import { spanOf } from '../settings/values/duration.ts';
import { leadingTime, momentsOf, momentsOn } from '../settings/values/time-of-day.ts';
import { DAY, SECOND } from '../system/clock.ts';

type Reading = {
  now: number;
  /** For a time printed with no zone, or an unreal one. The machine's by default. */
  zone: string | undefined;
  /** A time this recently passed is that one, not its next occurrence. */
  grace: number;
};

const MONTHS = ['jan', 'feb', 'mar', 'apr', 'may', 'jun', 'jul', 'aug', 'sep', 'oct', 'nov', 'dec'];
const WEEKDAYS = ['mon', 'tue', 'wed', 'thu', 'fri', 'sat', 'sun'];
/** ICU reads some abbreviations in surprising ways (BST is Bangladesh), and lacks others. */
const ABBREVIATIONS: Record<string, string> = {
  pt: 'America/Los_Angeles',
  et: 'America/New_York',
  pst: 'UTC-8',
  pdt: 'UTC-7',
  mdt: 'UTC-6',
  cst: 'UTC-6',
  cdt: 'UTC-5',
  edt: 'UTC-4',
  bst: 'UTC+1',
  cest: 'UTC+2',
};

const CUE =
  /\b(?:resets?|try again|retry(?:ing)?|regain access|continu(?:e|ing) automatically|available again|until)\b:? ?(?:(?:at|on|in|after) )?/g;
const MIDNIGHT = { hour: 0, minute: 0, second: 0 };
const MOST_CUES = 8;
const SPAN =
  /^(?:about |~)?((?:(?:\d+(?:\.\d+)? ?|an? )(?:[dhms]|ms|(?:day|hour|hr|min|minute|sec|second)s?)(?![a-z])(?:,? and |,? )?)+)/;
const ISO = /^\d{4}-\d\d-\d\dt\d\d:\d\d[\d:.]*(?:z|[+-]\d\d:?\d\d)?/;
const MONTH = `(${MONTHS.join('|')})[a-z]*\\.?`;
const DATE = new RegExp(
  `^(?:(today|tomorrow|${WEEKDAYS.join('|')})[a-z]*,? ?)?` +
    `(?:(\\d{4})-(\\d\\d)-(\\d\\d)|(?:${MONTH} (\\d\\d?)(?:st|nd|rd|th)?|(\\d\\d?) ${MONTH})\\b(?:,? (\\d{4}))?)?,? ?(?:at )?`,
);
const ZONE = /^ ?(?:\(([\w/+: -]{2,50})\)|((?:utc|gmt)(?:[+-][\d:]+)?|[a-z]+\/[\w/+-]+|[a-z]{1,3}t)\b)/;

/** The moment named after "resets", "try again in" and the like. An impossible one is no moment. */
export function resetIn(message: string, reading: Reading): number | undefined {
  const text = message.toLowerCase();
  const epoch = /^[^|]*\| ?(\d{10}|\d{13})\b/.exec(text)?.[1];
  if (epoch) return Number(epoch.padEnd(13, '0'));
  for (const cue of [...text.matchAll(CUE)].slice(0, MOST_CUES)) {
    const rest = text.slice(cue.index + cue[0].length);
    const at = afterSpan(rest, reading.now) ?? atIso(rest, reading) ?? onCalendar(rest, reading);
    if (at !== undefined) return at;
  }
  return undefined;
}

function afterSpan(text: string, now: number): number | undefined {
  const span = spanOf(SPAN.exec(text)?.[1]?.replace(/(,? and|,)? $/, '') ?? '', SECOND);
  return span === undefined || span > 366 * DAY ? undefined : now + span;
}

function atIso(text: string, { zone }: Reading): number | undefined {
  const iso = ISO.exec(text)?.[0].replace(/\.$/, '');
  return iso ? momentsOf(DateTime.fromISO(iso.toUpperCase(), { zone: zoneOf(zone) })).at(-1) : undefined;
}

function onCalendar(text: string, { now, zone, grace }: Reading): number | undefined {
  const date = DATE.exec(text);
  if (!date) return undefined;
  const afterDate = text.slice(date[0].length);
  // A date alone means its start, but a time that cannot be read is no time.
  const dateAlone = /\d/.test(date[0]) && !/^\d/.test(afterDate);
  const { time, rest = afterDate } = leadingTime(afterDate) ?? { time: dateAlone ? MIDNIGHT : undefined };
  if (!time) return undefined;

  const printed = ZONE.exec(rest);
  const place = zoneOf(printed?.[1] ?? printed?.[2]) ?? zoneOf(zone);
  const today = DateTime.fromMillis(now, { zone: place });
  // In the hour that a clock change repeats, the later instant: the limit has surely lifted by then.
  const moments = daysMeant(date, DateTime.utc(today.year, today.month, today.day)).flatMap((day) =>
    momentsOn(day, time, place).slice(-1),
  );
  if (/\d/.test(date[0])) return moments.sort((a, b) => Math.abs(a - now) - Math.abs(b - now))[0];
  return moments.find((at) => at >= now - grace) ?? moments.at(-1);
}

/** Every calendar day that the words could mean, in order. */
function daysMeant(date: RegExpExecArray, today: DateTime): DateTime[] {
  const [, name, isoYear, isoMonth, isoDay, monthFirst, daySecond, dayFirst, monthSecond, year = isoYear] = date;
  const day = Number(isoDay ?? daySecond ?? dayFirst);
  const month = isoMonth ? Number(isoMonth) : MONTHS.indexOf(monthFirst ?? monthSecond ?? '') + 1;
  if (!Number.isNaN(day)) {
    const years = year ? [Number(year)] : [today.year - 1, today.year, today.year + 1];
    return years.map((each) => DateTime.utc(each, month, day)).filter((each) => each.isValid);
  }
  if (name === 'today' || name === 'tomorrow') return [today.plus({ days: name === 'today' ? 0 : 1 })];
  const days = (name ? [-1, 0, 1, 2, 3, 4, 5, 6, 7] : [-1, 0, 1]).map((days) => today.plus({ days }));
  return days.filter(({ weekday }) => !name || WEEKDAYS[weekday - 1] === name);
}

function zoneOf(printed: string | undefined): Zone | undefined {
  const name = printed?.toLowerCase().replaceAll(' ', '');
  if (!name) return undefined;
  const zone = Info.normalizeZone(
    Object.hasOwn(ABBREVIATIONS, name)
      ? ABBREVIATIONS[name]
      : name.replace(/^gmt|^(?=[+-])/, 'utc').replace(/^(utc[+-]\d\d)(\d\d)$/, '$1:$2'),
  );
  return zone.isValid ? zone : undefined;
}
