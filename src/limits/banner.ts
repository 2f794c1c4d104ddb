import { HOUR, MINUTE } from '../system/clock.ts';
import type { Limit } from './limit.ts';
import { resetIn } from './reset.ts';
import { opensWindDown } from './wind-down.ts';

/** What Claude Code puts before a limit message that it passes on. */
const WRAPPER =
  /^(?:<(?:summary|result|error|tool_use_error)> ?|error: |(?:background )?(?:agent|task) ".{0,200}?" (?:failed|stopped): |agent terminated early due to an api error: |error during compaction: |goal paused · )+/i;
const API_ERROR =
  /^API Error(?::| ?(?=\()) ?(?:Request rejected \(429\)(?: · )?|\(?\d{3}\b:? ?)?(?:\{.*?"message": ?")?/i;
const THROTTLED = /\b429\b|\brate[ _]limit/i;

const HIT =
  /^you(?:'ve| have) (?:hit|reached|exceeded) (?:your|the) ((?:[\w'.-]+ ){0,4}?)(limits?|budget)(?: for (?:this|the) (week|month))?/i;
const REACHED = /^(?:your )?((?:[\w'.-]+ ){0,4}?)(limit) (?:has been )?(?:reached|exceeded|hit)(?: again)?/i;
const UNFUNDED =
  /^(?:(?:you're|you are|your org(?:anization)? is|the organization you're using is) out of (?:extra usage|usage(?: credits)?)(?: for claude code)?|(?:your )?credit balance is too low(?: to access the \w+ api)?|your seat type doesn't include (?:extra usage|usage(?: credits)?)|your usage allocation has been disabled by your admin|your group's usage limit is set to \$0|(?:opus|sonnet|fable)[ \d.]* requires usage credits)/i;
/** What follows the opening words in a real message. In prose the sentence runs on. */
const SEQUEL =
  /^(?:\.?$|\.? ?(?:·|\| ?\d|<\/|"[,}])|(?: ?[.,;:!(—–-] ?| )(?:\/[a-z]|resets?\b|(?:your (?:[\w-]+ ){0,2}|the )?(?:limits?|it|usage) (?:will reset|resets)|you(?: will|'ll) regain|(?:please )?(?:try again|retry)|error type|continuing)|(?:\.| [—–-]) (?:please|run \/|switch|see usage|upgrade|contact|ask your|raise|add |check plan))/i;

const MODEL = /\b(opus|sonnet|haiku|fable)\b/i;
const SPEND = /\b(spend|spending|monthly|month|budget|credits?|extra|api usage)\b/i;
const PLAN_WORD =
  /^(claude|ai|code|max|pro|team|plan|usage|session|weekly|daily|monthly|spend|spending|individual|org|org's|(\d+|five)-(hour|day)|hour|[\d.]+h?|opus|sonnet|haiku|fable)$/i;
const OTHER_LIMIT =
  /\b(fast|context|tokens?|output|uploads?|storage|disk|memory|files?|size|character|pull|recursion|turns?|retry)\b/i;

/** The limit announced at the very start of these lines, which hold one message wrapped or several in a row. */
export function limitInBanner(lines: string[], now: number, zone?: string): Limit | undefined {
  const whole = lines.join(' ').replace(WRAPPER, '');
  const apiError = API_ERROR.exec(whole)?.[0] ?? '';
  const text = whole.slice(apiError.length);
  const opening = UNFUNDED.exec(text) ?? HIT.exec(text) ?? REACHED.exec(text);
  const rest = text.slice(opening?.[0].length);
  const endsLine = lines.some((_line, index) => rest.replace(/^\.? /, '') === lines.slice(index).join(' '));
  const named = opening && (SEQUEL.test(rest) || (endsLine && !/^ [a-z]/.test(rest))) ? kindOf(opening) : undefined;

  const window = /\byour (\S+ (?:\S+ )?)limit resets/i.exec(rest)?.[1];
  const throttled = apiError && THROTTLED.test(lines[0] ?? '') && !/not your usage limit/i.test(text);
  const kind = named === 'spend' && window ? windowKind(window) : (named ?? (throttled ? 'backoff' : undefined));
  if (!kind || opensWindDown(text)) return undefined;
  const resetsAt = resetIn(text, { now, zone, grace: graceFor(kind, text) });
  return resetsAt === undefined ? { kind } : { kind, resetsAt };
}

function kindOf([opening, qualifier, noun, period]: RegExpExecArray): Limit['kind'] | undefined {
  if (qualifier === undefined) return 'spend';
  const words = qualifier.split(' ').filter(Boolean);
  // "You've hit your ..." is Claude Code's own phrase, whatever comes next. Any program may say "... limit reached".
  if (HIT.test(opening) ? OTHER_LIMIT.test(qualifier) : !words.every((word) => PLAN_WORD.test(word))) return undefined;
  if (/\brate\b/i.test(qualifier)) return 'backoff';
  const name = `${qualifier}${noun} ${period ?? ''}`;
  return SPEND.test(name) ? 'spend' : windowKind(name);
}

function windowKind(name: string): Limit['kind'] {
  if (MODEL.test(name)) return 'model';
  return /\b(week(ly)?|(7|seven)-day)\b/i.test(name) ? 'weekly' : 'session';
}

/** A five-hour window cannot reset late tomorrow, but a weekly one prints a bare time up to a day ahead. */
function graceFor(kind: Limit['kind'], text: string): number {
  if (kind !== 'session') return 15 * MINUTE;
  return /\b(session|hour) limit/i.test(text) ? 6 * HOUR : 3 * HOUR;
}
