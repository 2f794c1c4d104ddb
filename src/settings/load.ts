import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { Failure, messageOf } from '../system/errors.ts';
import { homeDir } from '../system/folders.ts';
import { oneLine } from '../system/text.ts';
import { asTyped } from './file.ts';
import { entriesOf, surveyTable, type TableSurvey } from './survey.ts';
import { KEYS, type Key, parseKey, type Settings, settingOf, TABLE } from './table.ts';

/** Keys that people write for an editor or a reader. */
const COMMENT = /^(\$schema|\/\/|#|[$_]?comment)/;
const MOST_FAULTS = 10;

type Options = { project?: string; env?: NodeJS.ProcessEnv };

export type Survey = TableSurvey<typeof TABLE> & {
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
  const survey: Survey = { ...surveyTable(TABLE, parseKey, env), warnings: [] };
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
