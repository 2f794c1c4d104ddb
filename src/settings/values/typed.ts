import { Misuse } from '../../system/errors.ts';
import { tryJson } from '../../system/json.ts';
import { oneLine } from '../../system/text.ts';

const LONGEST_VALUE = 100;

/** A number as people write one: `5`, `1.5`, `.5`. */
export const NUMBER = String.raw`\d+(?:\.\d+)?|\.\d+`;

/** A short value without the accidents of typing and pasting. Empty, which no parser accepts, when absurdly long. */
export function tidy(text: string): string {
  if (text.length > LONGEST_VALUE) return '';
  return text
    .normalize('NFKC')
    .replace(/[\u200b-\u200f\u2060]/g, '')
    .replace(/\s+/g, ' ')
    .trim()
    .replace(/^["'“‘] ?(.*?) ?["'”’]$/, '$1')
    .toLowerCase();
}

export function unreadable(text: string, what: string, advice: string): Misuse {
  const cause = text.length > LONGEST_VALUE ? `: it is over ${LONGEST_VALUE} characters long` : '';
  return new Misuse(`Cannot read ${quoted(text)} as ${what}${cause}. ${advice}`);
}

export function jsonValue(text: string, what: string, advice: string): unknown {
  const value = tryJson(text);
  if (value === undefined) throw unreadable(text, what, advice);
  return value;
}

export function quoted(text: string): string {
  return `"${oneLine(text.slice(0, LONGEST_VALUE), 40)}"`;
}
