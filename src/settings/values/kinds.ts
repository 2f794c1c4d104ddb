import { join, resolve } from 'node:path';
import { Misuse } from '../../system/errors.ts';
import { homeDir } from '../../system/folders.ts';
import { type Amount, formatAmount, parseAmount } from './amount.ts';
import { formatDuration, parseDuration } from './duration.ts';
import { nearest } from './nearest.ts';
import { parsePercent } from './percent.ts';
import { jsonValue, quoted, tidy, unreadable } from './typed.ts';

/** How one sort of value is read and shown. Values in a file are read as the text a user would have typed. */
export type Kind<T> = {
  name: string;
  parse(text: string): T;
  format(value: T): string;
  choices?: readonly string[];
  /** Kept in the file as a JSON value, not as the text typed. */
  json?: true;
};

export const flag: Kind<boolean> = {
  name: 'true, false',
  choices: ['true', 'false'],
  json: true,
  format: String,
  parse(text: string): boolean {
    if (/^(true|yes|y|on|1)$/.test(tidy(text))) return true;
    if (/^(false|no|n|off|0)$/.test(tidy(text))) return false;
    throw unreadable(text, 'on or off', 'Use true or false.');
  },
};

export const percent: Kind<number> = { name: 'percent', parse: parsePercent, format: (value) => `${value}%` };

export const line: Kind<string> = {
  name: 'text',
  format: String,
  parse(text: string): string {
    if (!text.trim() || text.includes('\0')) throw unreadable(text, 'text', 'Give some text, or unset it.');
    return text.trim();
  },
};

export const program: Kind<string> = {
  name: 'path',
  format: String,
  parse(text: string): string {
    const path = line.parse(text);
    return path.startsWith('~/') ? join(homeDir(), path.slice(2)) : path;
  },
};

export const sentences: Kind<string[]> = list('list of text', /\r?\n/, line.parse);

export const folders: Kind<string[]> = list('list of paths', /\r?\n/, (item) => {
  const path = program.parse(item);
  if (path.startsWith('/')) return resolve(path);
  throw unreadable(item, 'a folder', 'Give its whole path, beginning with / or ~/.');
});

export const variableNames: Kind<string[]> = list('list of names', /[\s,]+/, (item) => {
  if (/^[A-Za-z_]\w*$/.test(item)) return item;
  throw unreadable(item, 'the name of a variable', 'Give names alone, such as NPM_TOKEN,DATABASE_URL.');
});

/** A plain number counts `bareUnit` ms each. */
export function duration(bareUnit: number, least: number): Kind<number> {
  const parse = (text: string): number => {
    const span = parseDuration(text, bareUnit);
    if (span < least) throw new Misuse(`${quoted(text)} is too short. The least is ${formatDuration(least)}.`);
    return span;
  };
  return { name: 'duration', parse, format: formatDuration };
}

export function whole(least: number, most: number): Kind<number> {
  const parse = (text: string): number => {
    const value = /^\d+$/.test(tidy(text)) ? Number(tidy(text)) : Number.NaN;
    if (value >= least && value <= most) return value;
    throw unreadable(text, 'a count', `Give a whole number from ${least} to ${most}.`);
  };
  return { name: 'number', json: true, parse, format: String };
}

export function choice<const T extends string>(choices: readonly T[]): Kind<T> {
  const parse = (text: string): T => {
    const chosen = choices.find((name) => name === tidy(text).replace(/[_ ]/g, '-'));
    if (chosen) return chosen;
    throw unreadable(text, `one of ${choices.join(', ')}`, `Did you mean ${nearest(text, choices)}?`);
  };
  return { name: choices.join(', '), choices, parse, format: String };
}

function list(name: string, separator: RegExp, check: (item: string) => string): Kind<string[]> {
  const advice = 'Write it as ["one", "two"].';
  const parse = (text: string): string[] => {
    const items = /^\s*[[{]/.test(text) ? jsonValue(text, 'a list', advice) : text.split(separator);
    if (!Array.isArray(items) || items.some((item) => typeof item !== 'string')) {
      throw unreadable(text, 'a list', advice);
    }
    return (items as string[]).filter((item) => item.trim()).map((item) => check(item.trim()));
  };
  return { name, json: true, parse, format: (items) => JSON.stringify(items) };
}

export const amount: Kind<Amount> = { name: 'amount', parse: parseAmount, format: formatAmount };

export const tokens: Kind<number> = {
  name: 'tokens',
  json: true,
  format: String,
  parse(text: string): number {
    const { unit, value } = parseAmount(text);
    if (unit === 'usd') throw unreadable(text, 'a number of tokens', 'Try 90000 or 90k.');
    return value;
  },
};
