import { MINUTE } from '../system/clock.ts';
import { tryJson } from '../system/json.ts';
import { limitInBanner, opensWindDown, runsOnAsProse } from './banner.ts';
import type { Limit } from './limit.ts';
import { passages, plainLines } from './screen.ts';
import { limitInRecord } from './structured.ts';

const SIGNAL = /limit|usage|budget|credit|cap|429/i;
const LONGEST_JSON = 16 * 1024 * 1024;
/** Reading a date is slow, and older messages than these no longer matter. */
const MOST_LIMITS = 20;

/**
 * The newest limit announced in a screen, a tool result or JSON output. Only a message in the form that Claude Code
 * prints counts, never one that is mentioned or quoted. `zone` is for times printed without one.
 */
export function limitInText(text: string, now: number, zone?: string): Limit | undefined {
  const records = recordsIn(text.trim());
  const inRecords = (all: unknown[]): Limit | undefined => newest(all, (record) => limitInRecord(record, now, zone));
  if (records) return inRecords(records);
  const lines = plainLines(text);
  return newest([...passages(lines)], ([index, passage]) => {
    const inLine = recordsIn(lines[index]?.trim() ?? '');
    if (inLine) return inRecords(inLine);
    const candidate = passage.some((line) => SIGNAL.test(line)) && !runsOnAsProse(passage);
    return candidate ? limitInBanner(passage, now, zone) : undefined;
  });
}

/** Whether the text holds Claude Code's notice that the model is to wrap up, because a limit is at hand. */
export function isWindDown(text: string): boolean {
  return [...passages(plainLines(text)).values()].some((passage) => opensWindDown(passage.join(' ')));
}

function recordsIn(text: string): unknown[] | undefined {
  if (text.length > LONGEST_JSON || !/^(\{|\[\s*\{)/.test(text) || !/[}\]]$/.test(text)) return undefined;
  const data = tryJson(text);
  return data === undefined ? undefined : [data].flat();
}

/** One limit is often told several times, with less detail each time: no seconds, no window, no reset. */
function newest<T>(sources: T[], read: (source: T) => Limit | undefined): Limit | undefined {
  const limits: Limit[] = [];
  for (const source of sources.toReversed()) {
    const limit = read(source);
    if (limit && limits.unshift(limit) === MOST_LIMITS) break;
  }
  return limits.length > 0 ? limits.reduce((known, next) => (restates(next, known) ? known : next)) : undefined;
}

function restates(next: Limit, known: Limit): boolean {
  if (known.resetsAt === undefined) return false;
  if (next.resetsAt === undefined) return next.kind === known.kind;
  return known.resetsAt >= next.resetsAt && known.resetsAt < next.resetsAt + MINUTE;
}
