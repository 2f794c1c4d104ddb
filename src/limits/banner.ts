import { HOUR, MINUTE } from '../system/clock.ts';
import { familyIn, type Limit } from './limit.ts';
import { providerLimit } from './provider.ts';
import { resetIn } from './reset.ts';

/** What Claude Code and its SDK put before a message that they pass on. */
const WRAPPER = opening(
  /<(?:summary|result|error|tool_use_error|local-command-stderr)> ?/,
  /(?:background )?(?:agent|task) ".{0,200}?" (?:failed|stopped): /,
  /agent terminated early due to an api error: /,
  /claude code returned an error result: /,
  /(?:internal )?error(?: during compaction)?: /,
  /goal paused · /,
);
const API_ERROR =
  /^API Error(?::| ?(?=\()) ?(?:Request rejected \(429\)(?: · )?|\(?\d{3}\b:? ?)?(?:\{.*?"message": ?")?/i;

const HIT =
  /^(?:you(?:'ve| have)?|your \w+ has) (?:hit|reached|exceeded) (?:your|the|its) ((?:[\w'.-]+ ){0,4}?)(limits?|budget|cap)\b/i;
const REACHED = /^(?:your )?((?:[\w'.-]+ ){0,4}?)(limit|cap) (?:has been )?(?:reached|exceeded|hit)(?: again)?/i;
const SCOPE =
  /^ for (?:(?:this|the) (?:week|month|session)|(?:claude )?(?:opus|sonnet|haiku|fable)(?: [\d.]*\d)?|claude(?: \w+)?)/i;
const UNFUNDED = opening(
  /(?:you're |you are )?out of (?:extra usage|usage credits)/,
  /(?:your org(?:anization)?|the organization you're using) is out of usage(?: credits)?(?: for claude code)?/,
  /(?:your )?credit balance is too low(?: to access the \w+ api)?/,
  /your seat type doesn't include (?:extra usage|usage(?: credits)?)/,
  /your usage allocation has been disabled by your admin/,
  /your group's usage limit is set to \$0/,
  /(?:opus|sonnet|fable)[ \d.]* requires usage credits/,
);

/** What follows the opening words in a real message. In prose the sentence runs on. */
const SEQUEL = opening(
  /\.?$/,
  /\.? ?(?:·|\| ?\d|<\/|"[,}])/,
  /(?: ?[.,;:!(|—–-] ?| )(?:\/[a-z]|resets?\b|(?:please )?(?:try again|retry)|until \w|error type|continuing)/,
  /(?:[.,;!]| [—–-]) (?:[\w'-]+ ){0,5}(?:resets?|try again|regain access|available again) (?:\d|(?:at|in|on|after) )/,
  /(?:\.| [—–-]) (?:please|run \/|switch|see usage|upgrade|contact|ask your|raise|add |check plan)/,
);

/** Three words or more that follow the reset's time with no separator of Claude Code's. */
const AFTER_RESET =
  /^[^"]*?\bresets? [^·(]{0,30}?\d(?: ?[ap]m|:\d\d)(?: \([\w/+: -]+\))?[.,;]? ((?![ap]m\b)(?:[a-z']+,? ){2}[a-z].*)/i;
/** What a real message goes on to say. */
const ADVICE =
  /^(?:please|you|your|to|or|in|on|until|try|run|use|see|ask|add|buy|visit|contact|switch|wait|press|check|raise|learn)\b|(?:^| )\/[a-z]|https?:|\b(?:upgrade|credits|extra usage|admin|time ?(?:zone|\.?$))/i;

const SPEND = /\b(spend(ing)?|month(ly)?|budget|credits?|extra|api usage)\b/i;
const PLAN_WORD = opening(
  /(?:claude|ai|code|max|pro|plan|usage|session|daily|weekly|monthly|(?:\d+|five)-(?:hour|day)|hour|[\d.]+h?)$/,
  /(?:spend|spending|extra|credits?|individual|shared|specified|workspace|api|(?:org|organization|team|channel|group)(?:'s)?)$/,
  /(?:opus|sonnet|haiku|fable)$/,
);
/** Claude Code carried on with another model. */
const FELL_BACK = /^\W{1,3}(?:now using|switch(?:ed|ing) to|f(?:ell|alling) back)/i;
/** Reaching these stops nothing that a reset would restart. */
const OTHER_LIMIT = /\b(fast|context|tokens?|output|uploads?|storage|files?|size)\b/i;

/** The limit announced at the very start of these lines, which hold one message wrapped or several in a row. */
export function limitInBanner(lines: string[], now: number, zone?: string): Limit | undefined {
  const message = unwrap(lines.join(' '));
  const text = message.replace(API_ERROR, '');
  const own = announced(text, lines);
  const provider = providerLimit(message, now, zone);
  if (provider && (!own || own === provider.kind)) return provider;
  const kind = own ?? (throttled(message) ? 'backoff' : undefined);
  if (!kind || opensWindDown(text)) return undefined;
  const resetsAt = resetIn(text, { now, zone, grace: graceFor(kind, text) });
  return resetsAt === undefined ? { kind } : { kind, resetsAt };
}

/** Whether someone's sentence begins with a banner's words and then talks about them. */
export function runsOnAsProse([line = '']: string[]): boolean {
  const after = AFTER_RESET.exec(line)?.[1];
  return after !== undefined && !ADVICE.test(after) && !API_ERROR.test(unwrap(line));
}

function unwrap(text: string): string {
  return WRAPPER.test(text) ? unwrap(text.replace(WRAPPER, '')) : text;
}

function announced(text: string, lines: string[]): Limit['kind'] | undefined {
  const [words, qualifier, noun] = UNFUNDED.exec(text) ?? HIT.exec(text) ?? REACHED.exec(text) ?? [];
  if (!words) return undefined;
  const scope = SCOPE.exec(text.slice(words.length))?.[0] ?? '';
  const rest = text.slice(words.length + scope.length);
  const endsLine =
    /^\.? [^a-z]/.test(rest) && lines.some((_, at) => lines.slice(at).join(' ') === rest.replace(/^\.? /, ''));
  if (!(SEQUEL.test(rest) || endsLine) || FELL_BACK.test(rest)) return undefined;

  if (qualifier !== undefined && !isPlanLimit(qualifier)) {
    // A qualifier nobody has seen yet, such as a new model's name, counts in Claude Code's exact layout only.
    if (!HIT.test(text) || !/^ · resets /.test(rest) || OTHER_LIMIT.test(qualifier)) return undefined;
    if (/^[A-Z][a-z]/.test(qualifier)) return 'model';
  }
  const name = qualifier === undefined ? 'credits' : `${qualifier}${noun}${scope}`;
  // The banner may blame the spend cap when a window ran out. Then that window's reset ends the wait.
  const window = /\byour (\S+ (?:\S+ )?)limit resets/i.exec(rest)?.[1];
  return SPEND.test(name) && !window ? 'spend' : windowKind(window ?? name);
}

function isPlanLimit(qualifier: string): boolean {
  return qualifier.split(' ').every((word) => !word || PLAN_WORD.test(word));
}

function windowKind(name: string): Limit['kind'] {
  if (familyIn(name)) return 'model';
  return /\b(week(ly)?|7-day)\b/i.test(name) ? 'weekly' : 'session';
}

function throttled(message: string): boolean {
  if (/not your usage limit/i.test(message)) return false;
  if (/^API Error\W{1,3}(?:(?:Request rejected \()?429\b|rate.limit)/i.test(message)) return true;
  return /^(?:you've hit your rate limit|rate limit (?:reached|exceeded))\W{1,3}(?:please )?try again (?:in \d|later)/i.test(
    message,
  );
}

/** A five-hour window cannot reset late tomorrow, but a weekly one prints a bare time up to a day ahead. */
function graceFor(kind: Limit['kind'], text: string): number {
  if (kind !== 'session') return 15 * MINUTE;
  return /\b(session|hour) limit/i.test(text) ? 6 * HOUR : 3 * HOUR;
}

/** Matches a text that starts with any of these, in either case. */
function opening(...forms: RegExp[]): RegExp {
  return new RegExp(`^(?:${forms.map(({ source }) => source).join('|')})`, 'i');
}

const NOTICE =
  /^(?:<system-reminder> ?)?\[?(?:approaching your [\w -]{0,30}limit\W{1,5}claude will wrap up|usage limit (?:reached|approaching)\W{1,5}(?:grace window active|a short grace allowance|wrap(?:ping)? up|brief included wrap-up|checkpoint now))/i;

/** The wordings shown to the user, and those sent to the model. */
export function opensWindDown(text: string): boolean {
  return NOTICE.test(text);
}
