import * as v from 'valibot';
import { Misuse } from '../../system/errors.ts';
import { NUMBER, quoted, tidy, unreadable } from './typed.ts';

export const Amount = v.object({ unit: v.picklist(['usd', 'tokens']), value: v.number() });
export type Amount = v.InferOutput<typeof Amount>;

const ADVICE = 'Try $5 (in a shell, 5usd) for dollars, or 200k for tokens.';
const SCALES: Record<string, number> = { k: 1e3, thousand: 1e3, m: 1e6, million: 1e6, b: 1e9, billion: 1e9 };
const GROUPED = /(?<![\d.,_])[1-9]\d{0,2}([,_ ])\d{3}(?:\1\d{3})*(?![\d,_])/;

/** `$1`, `1$` and `$0.10` are dollars; `200k`, `1.5m` and `200000` are tokens. */
export function parseAmount(text: string): Amount {
  const typed = tidy(text).replace(GROUPED, (digits) => digits.replace(/\D/g, ''));
  if (/\d,\d/.test(typed)) throw unreadable(text, 'an amount', 'A comma is ambiguous: write decimals with a point.');
  if (/^\$?[-−]\$?[\d.]/.test(typed)) throw notPositive(text);
  const scales = Object.keys(SCALES).join('|');
  const form = String.raw`^(\$|us\$|usd)? ?(${NUMBER}) ?(${scales})? ?(?:(\$|usd|dollars?)|(tok|tokens?))?$`;
  const [, before, digits, scale, after, tokens] = new RegExp(form).exec(typed) ?? [];
  if (!digits || (before && tokens)) throw unreadable(text, 'an amount', ADVICE);

  const value = Number((Number(digits) * (SCALES[scale ?? ''] ?? 1)).toFixed(6));
  if (value === 0) throw notPositive(text);
  if (value > 1e12) throw new Misuse(`${quoted(text)} is too large to be a limit. ${ADVICE}`);
  if (before || after) return { unit: 'usd', value };
  // 2.50 is probably dollars, and 200.000 probably a European two hundred thousand.
  if (scale ? !Number.isInteger(value) : digits.includes('.')) throw unreadable(text, 'a number of tokens', ADVICE);
  return { unit: 'tokens', value };
}

/** `$50`, `$0.10`, `$0.0042`, `950 tokens`, `1.25M tokens`. Rounded for reading. */
export function formatAmount({ unit, value }: Amount): string {
  if (unit === 'usd') {
    if (value >= 0.00005 && value < 0.01) return `$${Number(value.toFixed(4))}`;
    return `$${value.toFixed(2).replace('.00', '')}`;
  }
  const rounded = Number(value.toPrecision(4));
  if (rounded < 1e3) return `${Math.round(value)} ${value === 1 ? 'token' : 'tokens'}`;
  const [suffix, scale] = rounded < 1e6 ? ['k', 1e3] : rounded < 1e9 ? ['M', 1e6] : ['B', 1e9];
  return `${rounded / scale}${suffix} tokens`;
}

export function formatDollars(value: number): string {
  return formatAmount({ unit: 'usd', value });
}

export function formatTokens(value: number): string {
  return formatAmount({ unit: 'tokens', value });
}

function notPositive(text: string): Misuse {
  return new Misuse(`An amount must be above zero, and ${quoted(text)} is not. ${ADVICE}`);
}
