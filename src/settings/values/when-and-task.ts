import { distance } from 'fastest-levenshtein';
import { Misuse } from '../../system/errors.ts';
import { quoted } from './typed.ts';
import { parseWhen, readWhen } from './when.ts';

/** As in `in 2 hours and 30 minutes from now`. */
const LONGEST_TIME = 8;
const JOINS =
  /^(in|at|on|after|before|by|until|till|next|from|half|am|pm|a\.m|p\.m|o'clock|[ecmp][sd]?t|[bij]st|cest|utc|gmt|cet)$/;
const DAYS = ['today', 'tonight', 'tomorrow', 'noon', 'midnight', 'morning', 'evening', 'later', 'now'].concat(
  ['mon', 'tues', 'wednes', 'thurs', 'fri', 'satur', 'sun'].map((day) => `${day}day`),
);
const UNITS = ['seconds', 'minutes', 'minute', 'mins', 'hours', 'hour', 'days', 'weeks'];
const REMEDY = 'To have it taken as the task, put it after --task.';

/**
 * Splits `1h finish the parser` into a time and a task, either of which may be missing. Words that could be a mistyped
 * time are refused: a job that started at the wrong hour with a typo for its task would cost the night.
 */
export function parseWhenAndTask(text: string, now: number): { when?: number; task?: string } {
  const typed = text.trim();
  if (!typed) return {};
  const ends = Array.from(typed.matchAll(/\S+/g), (word) => word.index + word[0].length).slice(0, LONGEST_TIME);
  const timeTo = (end: number): string => typed.slice(0, end).replace(/[,:;]$/, '');
  const end = ends.findLast((at) => readWhen(timeTo(at), now) !== undefined) ?? 0;
  const time = timeTo(end);
  const task = typed
    .slice(end)
    .replace(/^\s+(?:[-–—] (?!.*\n))?/, '')
    .replace(/^["“']([^"“”]*)["”']$/, '$1');
  if (!task) return { when: parseWhen(time || typed, now) };

  const [first = '', ...more] = task.split(/\s+/, 2);
  const spelt = !time && UNITS.some((unit) => isSlipOf(more[0]?.toLowerCase() ?? '', unit));
  if (couldBeTime(first, time) || spelt || !(time || more.length > 0)) {
    const misread = `Cannot read ${quoted(`${time} ${time || !/^\W?\d/.test(first) ? task : first}`)} as a time. Try 90m, 2h30m or 3am.`;
    throw new Misuse(more.length > 0 ? `${misread} A task that begins so goes after --task.` : misread);
  }
  const last = time ? undefined : /\b(?:at|in|after|tomorrow|tonight) \d\S*(?: \w+)?$/i.exec(task.slice(-40))?.[0];
  if (last && readWhen(last, now) !== undefined) throw new Misuse(`Put the time, ${quoted(last)}, first. ${REMEDY}`);
  return { when: time ? parseWhen(time, now) : undefined, task };
}

/** Whether a slip of the fingers could have made `typed` of `word`: one letter wrong, or two swapped. */
export function isSlipOf(typed: string, word: string): boolean {
  const apart = distance(typed, word);
  const sorted = (text: string): string => [...text].sort().join('');
  return apart <= (word.length > 4 ? 1 : 0) || (apart === 2 && sorted(typed) === sorted(word));
}

function couldBeTime(first: string, time: string): boolean {
  const word = first.toLowerCase().replace(/[,.:;]$/, '');
  if (/^([-+@~:]?\d|-\w)/.test(word) || JOINS.test(word)) return true;
  if (DAYS.some((day) => isSlipOf(word, day) || (day.length > 7 && distance(word, day) <= 2))) return true;
  // After a bare number comes its unit, or the thing that it counts, as in "3 tests fail".
  return /(^| )[\d.]+$/.test(time) && (/^.{1,2}$|[^s]s$/.test(word) || UNITS.some((unit) => isSlipOf(word, unit)));
}
