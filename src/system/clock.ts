export const SECOND = 1000;
export const MINUTE = 60 * SECOND;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

const WEEKDAYS = ['Sun', 'Mon', 'Tue', 'Wed', 'Thu', 'Fri', 'Sat'];
const MONTHS = ['Jan', 'Feb', 'Mar', 'Apr', 'May', 'Jun', 'Jul', 'Aug', 'Sep', 'Oct', 'Nov', 'Dec'];

/** `03:30 (in 2h 30m)`, or `Tue 06:37 (2d 4h ago)`. */
export function formatMoment(at: number, now: number): string {
  const span = formatSpan(Math.abs(at - now));
  const distance = Math.abs(at - now) < SECOND ? 'now' : at > now ? `in ${span}` : `${span} ago`;
  return `${formatClock(at, now)} (${distance})`;
}

/** The local clock, with the day once that is not obvious. Avoids Intl, whose first use costs half a Node start. */
export function formatClock(at: number, now: number): string {
  const date = new Date(at);
  const time = [date.getHours(), date.getMinutes()].map((part) => String(part).padStart(2, '0')).join(':');
  const distance = Math.abs(at - now);
  if (distance < 18 * HOUR) return time;
  return `${distance < 6 * DAY ? WEEKDAYS[date.getDay()] : `${MONTHS[date.getMonth()]} ${date.getDate()}`} ${time}`;
}

/** The two largest units: `45s`, `2h 30m`, `3d 4h`. */
export function formatSpan(span: number): string {
  if (span < MINUTE - SECOND / 2) return `${Math.round(span / SECOND)}s`;
  if (span < 10 * MINUTE) return pair(Math.round(span / SECOND), 60, 'm', 's');
  if (span < DAY - MINUTE / 2) return pair(Math.round(span / MINUTE), 60, 'h', 'm');
  return pair(Math.round(span / HOUR), 24, 'd', 'h');
}

function pair(count: number, per: number, large: string, small: string): string {
  const whole = Math.floor(count / per);
  return [whole && `${whole}${large}`, count % per && `${count % per}${small}`].filter(Boolean).join(' ');
}
