import { messageOf } from '../system/errors.ts';
import { shellQuote } from '../system/text.ts';
import { asTyped, configFile, readSettingsFile, salvage } from './file.ts';
import type { Table, ValuesOf } from './setting.ts';

export type TableSurvey<T extends Table> = {
  settings: ValuesOf<T>;
  /** The file or variable behind each setting that is not at its default. */
  sources: Partial<Record<keyof T, string>>;
  /** What could not be read. It may have been a limit, so nothing may resume or be pruned while there is any. */
  errors: string[];
};

/**
 * The environment beats config.json, which beats the defaults. A faulty value is listed and passed over.
 * `keyOf` gives the key that a name in the file stands for, or nothing if the table has no use for it.
 */
export function surveyTable<T extends Table>(
  table: T,
  keyOf: (name: string) => keyof T | undefined,
  env: NodeJS.ProcessEnv,
): TableSurvey<T> {
  const survey: TableSurvey<T> = { settings: {} as ValuesOf<T>, sources: {}, errors: [] };
  const assign = (key: keyof T, text: string, source: string): void => {
    survey.settings[key] = (table[key] as T[keyof T]).kind.parse(text);
    survey.sources[key] = source;
  };
  for (const key in table) survey.settings[key] = table[key]?.default;

  const path = configFile();
  const entries = entriesOf(path, survey.errors);
  for (const [name, value] of survey.errors.length > 0 ? salvage(path) : entries) {
    try {
      const key = keyOf(name);
      if (key) assign(key, asTyped(value), path);
    } catch (error) {
      const fix = `Correct it, or run: overtime-ctl config unset ${shellQuote(name)}`;
      survey.errors.push(`${name} in ${path}: ${messageOf(error)} ${fix}`);
    }
  }

  for (const key in table) {
    const variable = table[key]?.variable;
    const text = variable && env[variable];
    if (!variable || !text?.trim()) continue;
    try {
      assign(key, text, variable);
    } catch (error) {
      survey.errors.push(`${key} in the variable ${variable}: ${messageOf(error)} Correct the variable, or unset it.`);
    }
  }
  return survey;
}

/** What a settings file sets. If it cannot be read, nothing, and the reason joins `faults`. */
export function entriesOf(path: string, faults: string[]): [string, unknown][] {
  try {
    return Object.entries(readSettingsFile(path)).filter(([, value]) => value !== null);
  } catch (error) {
    faults.push(messageOf(error));
    return [];
  }
}
