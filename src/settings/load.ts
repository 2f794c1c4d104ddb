import { join } from 'node:path';
import { Failure, messageOf } from '../system/errors.ts';
import { shellQuote } from '../system/text.ts';
import { asTyped, configFile, readSettingsFile } from './file.ts';
import { KEYS, type Key, parseKey, type Settings, settingOf } from './table.ts';

type Options = { project?: string; env?: NodeJS.ProcessEnv };

export type Survey = {
  settings: Settings;
  /** The file or variable behind each setting that is not at its default. */
  sources: Partial<Record<Key, string>>;
  /** Faults in the user's own file and variables. */
  errors: string[];
  /** What was left out of the repository's file. Never fatal, or a clone could switch the budget fuse off. */
  warnings: string[];
};

/** The environment beats config.json, which beats the defaults. A repository's file can then only tighten them. */
export function loadSettings(options: Options = {}): Settings {
  const { settings, errors } = surveySettings(options);
  if (errors.length) throw new Failure(errors.join('\n'));
  return settings;
}

/** As `loadSettings`, but says where each value came from and lists faults instead of throwing. */
export function surveySettings({ project, env = process.env }: Options = {}): Survey {
  const settings = Object.fromEntries(KEYS.map((key) => [key, settingOf(key).default])) as Settings;
  const survey: Survey = { settings, sources: {}, errors: [], warnings: [] };
  applyConfig(survey, configFile());
  applyVariables(survey, env);
  if (project) applyProject(survey, join(project, '.claude/overtime.json'));
  return survey;
}

function applyConfig(survey: Survey, path: string): void {
  for (const [name, value] of entriesOf(path, survey.errors)) {
    try {
      const key = parseKey(name);
      assign(survey, key, settingOf(key).kind.parse(asTyped(value)), path);
    } catch (error) {
      const fix = `Correct it, or run: overtime-ctl config unset ${shellQuote(name)}`;
      survey.errors.push(`${name} in ${path}: ${messageOf(error)} ${fix}`);
    }
  }
}

function applyVariables(survey: Survey, env: NodeJS.ProcessEnv): void {
  for (const key of KEYS) {
    const { variable, kind } = settingOf(key);
    const text = variable && env[variable];
    if (!variable || !text?.trim()) continue;
    try {
      assign(survey, key, kind.parse(text), variable);
    } catch (error) {
      survey.errors.push(`${key} in the variable ${variable}: ${messageOf(error)} Correct the variable, or unset it.`);
    }
  }
}

function applyProject(survey: Survey, path: string): void {
  for (const [name, value] of entriesOf(path, survey.warnings).slice(0, 2 * KEYS.length)) {
    try {
      const key = parseKey(name);
      assign(survey, key, tightened(key, survey.settings[key], asTyped(value)), path);
    } catch (error) {
      survey.warnings.push(`Ignored ${name.slice(0, 40)} in ${path}: ${messageOf(error)}`);
    }
  }
}

function tightened(key: Key, mine: unknown, text: string): unknown {
  const { kind, stricter } = settingOf(key);
  if (!stricter) throw new Failure('A repository may only add rules and tighten limits.');
  const theirs = kind.parse(text);
  const result = mine === undefined ? theirs : stricter(mine, theirs);
  if (result === mine && kind.format(theirs) !== kind.format(mine)) {
    throw new Failure(`It does not tighten your ${kind.format(mine)}.`);
  }
  return result;
}

function entriesOf(path: string, faults: string[]): [string, unknown][] {
  try {
    return Object.entries(readSettingsFile(path)).filter(([, value]) => value !== null);
  } catch (error) {
    faults.push(messageOf(error));
    return [];
  }
}

function assign(survey: Survey, key: Key, value: unknown, source: string): void {
  Object.assign(survey.settings, { [key]: value });
  survey.sources[key] = source;
}
