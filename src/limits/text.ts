import * as v from 'valibot';
import { MINUTE } from '../system/clock.ts';
import { parseIfValid } from '../system/json.ts';
import { limitInBanner } from './banner.ts';
import type { Limit } from './limit.ts';
import { passages, plainLines } from './screen.ts';
import { limitInRecord } from './structured.ts';
import { opensWindDown } from './wind-down.ts';

const SIGNAL = /limit|usage|budget|credit|cap|429/i;

/**
 * The newest limit announced in a screen, a tool result or JSON output. Only a message in the form that Claude Code
 * prints counts, never one that is mentioned or quoted. `zone` is for times printed without one.
 */
export function limitInText(text: string, now: number, zone?: string): Limit | undefined {
  const records = recordsIn(text.trim());
  if (records) return newest(records.map((record) => limitInRecord(record, now, zone)));
  const lines = plainLines(text);
  const limits = [...passages(lines)].flatMap(([index, passage]) => {
    const inLine = recordsIn(lines[index]?.trim() ?? '');
    if (inLine) return inLine.map((record) => limitInRecord(record, now, zone));
    return passage.some((line) => SIGNAL.test(line)) ? limitInBanner(passage, now, zone) : undefined;
  });
  return newest(limits);
}

/** Whether the text holds Claude Code's notice that the model is to wrap up, because a limit is at hand. */
export function isWindDown(text: string): boolean {
  return [...passages(plainLines(text)).values()].some((passage) => opensWindDown(passage.join(' ')));
}

function recordsIn(text: string): unknown[] | undefined {
  if (!/^(\{|\[\s*\{)/.test(text) || !/[}\]]$/.test(text)) return undefined;
  const data = parseIfValid(v.unknown(), text);
  return data === undefined ? undefined : [data].flat();
}

/** One limit is often told several times, with less detail each time: no seconds, no window, no reset. */
function newest(limits: (Limit | undefined)[]): Limit | undefined {
  return limits.reduce((known, next) => (!next || (known && restates(next, known)) ? known : next), undefined);
}

function restates(next: Limit, known: Limit): boolean {
  if (known.resetsAt === undefined) return false;
  if (next.resetsAt === undefined) return next.kind === known.kind;
  return known.resetsAt >= next.resetsAt && known.resetsAt < next.resetsAt + MINUTE;
}
