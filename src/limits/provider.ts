import { HOUR, MINUTE } from '../system/clock.ts';
import type { Limit } from './limit.ts';
import { resetIn } from './reset.ts';

/** Claude Code words any 429 without Anthropic's own headers as throttling, and adds what the server said. */
const REJECTED =
  /^API Error\W{1,3}(?:(?:Request rejected \()?429\b|Server is temporarily limiting requests \(not your usage limit\) ·(?=([^·]*)))(.*)/i;

const HOURS = /\b(\d\d?|five)[ -]?(?:hours?\b|h (?:limit|quota|usage|window)|小时)/i;
const NAMED: [Limit['kind'], RegExp][] = [
  ['weekly', /\b(weekly|(per|this) week|7[ -]days?)\b|每周/i],
  ['spend', /\b(monthly|(per|this) month)\b|每月/i],
  ['session', /\b(daily|per day|usage limit)\b|使用上限/i],
  ['session', HOURS],
];
const MOMENTARY = /(?:\b|_)per[ _-](?:minute|second)|\bconcurren/i;
const DATE_TIME = /\d{4}-\d\d-\d\d[ T]\d\d:\d\d.*/;
/** Throttling is over sooner than this. */
const LONGEST_THROTTLE = 15 * MINUTE;

/** The usage limit that another provider or a gateway reports, in its own words, in a plain 429. */
export function providerLimit(message: string, now: number, zone: string | undefined): Limit | undefined {
  const [, aside, rest] = REJECTED.exec(message) ?? [];
  const said = aside ?? rest;
  if (!said || MOMENTARY.test(said)) return undefined;
  const named = NAMED.find(([, words]) => words.test(said))?.[0];
  const reading = { now, zone, grace: MINUTE };
  // In any language, the one date in a message about a limit is its reset.
  const resetsAt = resetIn(said, reading) ?? (named && resetIn(`resets ${DATE_TIME.exec(said)?.[0]}`, reading));
  if (resetsAt === undefined) return named && { kind: named };
  if (!named) return resetsAt - now > LONGEST_THROTTLE ? { kind: 'session', resetsAt } : undefined;

  // A time with no zone may be on the provider's clock. One that cannot be the end of this window is worse than none.
  const hours = named === 'session' && HOURS.exec(said)?.[1];
  const latest = hours ? now + (Number(hours) || 5) * HOUR + MINUTE : Number.POSITIVE_INFINITY;
  return resetsAt >= now - MINUTE && resetsAt <= latest ? { kind: named, resetsAt } : { kind: named };
}
