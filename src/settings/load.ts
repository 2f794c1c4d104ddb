import { join } from 'node:path';
import { Failure, messageOf } from '../system/errors.ts';
import { asTyped } from './file.ts';
import { entriesOf, surveyTable, type TableSurvey } from './survey.ts';
import { KEYS, type Key, parseKey, type Settings, settingOf, TABLE } from './table.ts';

type Options = { project?: string; env?: NodeJS.ProcessEnv };

export type Survey = TableSurvey<typeof TABLE> & {
  /** What was left out of the repository's file. Never fatal, or a clone could switch the budget fuse off. */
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
  const survey: Survey = { ...surveyTable(TABLE, parseKey, env), warnings: [] };
  if (project) applyProject(survey, join(project, '.claude/overtime.json'));
  return survey;
}

function applyProject(survey: Survey, path: string): void {
  for (const [name, value] of entriesOf(path, survey.warnings).slice(0, 2 * KEYS.length)) {
    try {
      const key = parseKey(name);
      Object.assign(survey.settings, { [key]: tightened(key, survey.settings[key], asTyped(value)) });
      survey.sources[key] = path;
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
