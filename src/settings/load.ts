import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { Failure, messageOf } from '../system/errors.ts';
import { homeDir } from '../system/folders.ts';
import { oneLine, shellQuote } from '../system/text.ts';
import { asTyped, configFile, readSettingsFile, salvage } from './file.ts';
import { KEYS, type Key, parseKey, type Settings, settingOf, TABLE } from './table.ts';

/** Keys that people write for an editor or a reader. */
const COMMENT = /^(\$schema|\/\/|#|[$_]?comment)/;
const MOST_FAULTS = 10;

type Options = { project?: string; env?: NodeJS.ProcessEnv };

export type Survey = {
  settings: Settings;
  /** The file or variable behind each setting that is not at its default. */
  sources: Partial<Record<Key, string>>;
  /** What could not be read. It may have been a limit, so nothing may resume or be pruned while there is any. */
  errors: string[];
  /** What the repository's file says but may not: it would loosen a limit, or is the user's alone to set. */
  warnings: string[];
};

/** The user's settings, which a repository's file can only tighten. */
export function loadSettings(options: Options = {}): Settings {
  const { settings, errors } = surveySettings(options);
  if (errors.length) throw new Failure(errors.join('\n'));
  return settings;
}

/** As `loadSettings`, but says where each value came from and lists faults instead of throwing. */
export function surveySettings({ project, env = process.env }: Options = {}): Survey {
  const survey = surveyOwn(env);
  if (project) applyProject(survey, join(project, '.claude/overtime.json'));
  return survey;
}

/** The folder whose settings hold in `cwd`: the top of its work tree. For callers that cannot afford to start git. */
export function settingsFolder(cwd: string): string {
  for (let folder = cwd; folder !== homeDir() && folder !== dirname(folder); folder = dirname(folder)) {
    if (existsSync(join(folder, '.git'))) return folder;
  }
  return cwd;
}

/** The environment beats config.json, which beats the defaults. A faulty value is listed and passed over. */
function surveyOwn(env: NodeJS.ProcessEnv): Survey {
  const settings = Object.fromEntries(KEYS.map((key) => [key, TABLE[key].default])) as Settings;
  const survey: Survey = { settings, sources: {}, errors: [], warnings: [] };
  const assign = (key: Key, text: string, source: string): void => {
    Object.assign(settings, { [key]: TABLE[key].kind.parse(text) });
    survey.sources[key] = source;
  };

  const path = configFile();
  const entries = entriesOf(path, survey.errors);
  for (const [name, value] of survey.errors.length > 0 ? salvage(path) : entries) {
    try {
      assign(parseKey(name), asTyped(value), path);
    } catch (error) {
      const fix = `Correct it, or run: overtime-ctl config unset ${shellQuote(name)}`;
      survey.errors.push(`${name} in ${path}: ${messageOf(error)} ${fix}`);
    }
  }

  for (const key of KEYS) {
    const variable = TABLE[key].variable;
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
function entriesOf(path: string, faults: string[]): [string, unknown][] {
  try {
    return Object.entries(readSettingsFile(path)).filter(([, value]) => value !== null);
  } catch (error) {
    faults.push(messageOf(error));
    return [];
  }
}

/** What cannot be read may have been a limit, so it is an error, as in the user's own file. */
function applyProject(survey: Survey, path: string): void {
  const faults: string[] = [];
  for (const [name, value] of entriesOf(path, faults)) {
    try {
      const key = parseKey(name);
      const refusal = tighten(survey, key, asTyped(value));
      if (refusal) survey.warnings.push(`Ignored ${key} in ${path}: ${refusal}`);
      else survey.sources[key] = path;
    } catch (error) {
      if (!COMMENT.test(name))
        faults.push(`${oneLine(name, 40)} in ${path}: ${messageOf(error)} Correct it, or remove it.`);
    }
  }
  survey.errors.push(...faults.slice(0, MOST_FAULTS));
  survey.warnings.splice(KEYS.length);
}

/** Returns why not, if the value is no tightening. */
function tighten({ settings }: Survey, key: Key, text: string): string | undefined {
  const { kind, stricter } = settingOf(key);
  if (!stricter) return 'A repository may only add rules and tighten limits.';
  const [mine, theirs] = [settings[key], kind.parse(text)];
  const result = mine === undefined ? theirs : stricter(mine, theirs);
  if (result === mine && kind.format(theirs) !== kind.format(mine))
    return `It does not tighten your ${kind.format(mine)}.`;
  Object.assign(settings, { [key]: result });
  return undefined;
}
