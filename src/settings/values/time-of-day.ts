import { DateTime, type Zone } from 'luxon';

type TimeOfDay = { hour: number; minute: number; second: number };

const WORDS: Record<string, string> = { noon: '12pm', midnight: '12am' };
const CLOCK = /^(\d\d?)(?:[:.](\d\d)(?::(\d\d))?)?(?: ?([ap])(?:\.?m\b\.?|\.?$))?/;

/** The time that lower-case `text` begins with, such as `3am` or `15:30`, and what follows it. A bare number is none. */
export function leadingTime(text: string): { time: TimeOfDay; rest: string } | undefined {
  const spelled = text.replace(/^(noon|midnight)\b/, (word) => WORDS[word] ?? word);
  const [found = '', hours, minutes, seconds, half] = CLOCK.exec(spelled) ?? [];
  const [hour, minute, second] = [Number(hours), Number(minutes ?? 0), Number(seconds ?? 0)];
  if (!(half || minutes) || minute > 59 || second > 59 || hour > (half ? 12 : 23)) return undefined;
  const time = { hour: half ? (hour % 12) + (half === 'p' ? 12 : 0) : hour, minute, second };
  return { time, rest: spelled.slice(found.length) };
}

/** When a clock in `zone` shows this time on that day, in order. */
export function momentsOn({ year, month, day }: DateTime, time: TimeOfDay, zone?: Zone): number[] {
  return momentsOf(DateTime.fromObject({ year, month, day, ...time }, { zone }));
}

/** Twice on the night that the clock goes back, and a little later if it skips the time. */
export function momentsOf(time: DateTime): number[] {
  const moments = time.isValid ? time.getPossibleOffsets().map((each) => each.toMillis()) : [];
  return moments.sort((a, b) => a - b);
}
