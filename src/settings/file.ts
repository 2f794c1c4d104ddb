import { closeSync, constants, fstatSync, openSync, readFileSync } from 'node:fs';
import { Failure, messageOf } from '../system/errors.ts';
import { unlessMissing } from '../system/files.ts';
import { configHome } from '../system/folders.ts';
import { isObject, tryJson } from '../system/json.ts';
import { oneLine, withoutBom } from '../system/text.ts';

const LARGEST_FILE = 64 * 1024;

export function configFile(): string {
  return `${configHome()}/overtime/config.json`;
}

/** What a settings file holds, still unchecked. Nothing if it is missing or empty. */
export function readSettingsFile(path: string): Record<string, unknown> {
  try {
    const data: unknown = parse(unlessMissing(() => readSmallFile(path)) ?? '');
    if (!isObject(data)) throw new Error('it must hold one JSON object, such as {"buffer": "1m"}');
    const { version = 1, ...entries } = data;
    if (version !== 1) throw new Error('its "version" is not 1, so a newer overtime may have written it');
    return entries;
  } catch (error) {
    throw new Failure(`Cannot read ${path}: ${messageOf(error)}. Correct the file, or delete it.`);
  }
}

/** From a file that is not valid JSON, the settings that cap a session and that tell the user of the fault. */
export function salvage(path: string): [string, unknown][] {
  let text: string;
  try {
    text = readSmallFile(path).replace(/^[ \t]*(\/\/|#).*|\/\*[^*]*\*\//gm, '');
  } catch {
    return [];
  }
  const entries = text.matchAll(
    /"(sessionBudget|defaultBudget|notify|notifyCommand)"\s*:\s*("(?:[^"\\\n]|\\.)*"|[\w.]+)/g,
  );
  return Array.from(entries, ([, name = '', value = '']): [string, unknown] => [name, tryJson(value) ?? value]).filter(
    ([, value]) => value !== 'null',
  );
}

/** A value from a file, as the text that a user would type. */
export function asTyped(value: unknown): string {
  return typeof value === 'string' ? value : JSON.stringify(value);
}

function parse(text: string): unknown {
  try {
    return JSON.parse(withoutBom(text).trimEnd() || '{}');
  } catch (error) {
    const lineOf = (_all: string, at: string): string => `on line ${text.slice(0, Number(at)).split('\n').length}`;
    throw new Error(oneLine(messageOf(error).replace(/at position (\d+).*/, lineOf), 120));
  }
}

function readSmallFile(path: string): string {
  // A repository can link the name to a pipe or a terminal, and a plain open would wait for ever.
  const file = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK | constants.O_NOCTTY);
  try {
    const stats = fstatSync(file);
    if (!stats.isFile()) throw new Error('it is not a regular file');
    if (stats.size > LARGEST_FILE) throw new Error('it is larger than 64 KB');
    // Files under /proc claim to be empty and may never end.
    return stats.size === 0 ? '' : readFileSync(file, 'utf8');
  } finally {
    closeSync(file);
  }
}
