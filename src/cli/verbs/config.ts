import { Argument, type Command } from 'commander';
import { configFile } from '../../settings/file.ts';
import { type Survey, settingsFolder, surveySettings } from '../../settings/load.ts';
import { formatSetting, KEYS, type Key, keyFor, parseKey } from '../../settings/table.ts';
import { nearest } from '../../settings/values/nearest.ts';
import { quoted } from '../../settings/values/typed.ts';
import { Failure, Misuse } from '../../system/errors.ts';
import { table } from '../../system/table.ts';
import { oneLine, printable } from '../../system/text.ts';
import { print, show } from '../output.ts';

type Entry = { key: Key; value: unknown; text: string; source: string };
type Options = { json?: boolean };

export function define(command: Command): void {
  command
    .command('list', { isDefault: true })
    .allowExcessArguments()
    .description('Show every value and where it came from (the default)')
    .option('--json', 'print JSON')
    .action(list);
  command
    .command('get')
    .description('Print one value')
    .addArgument(keyArgument())
    .option('--json', 'print JSON')
    .action(get);
  command
    .command('set')
    .description('Change a setting')
    .addArgument(keyArgument())
    .argument('<value...>', 'as you would say it: 2m, 20%, 5usd, true')
    .passThroughOptions()
    .action(set);
  command.command('unset').description('Return a setting to its default').addArgument(keyArgument()).action(unset);
}

/** The keys are listed for help and completion only. Commander's own check could not name the nearest one. */
function keyArgument(): Argument {
  return Object.assign(new Argument('<key>', 'a setting'), { argChoices: KEYS });
}

function list(options: Options, { args: [stray] }: Command): void {
  if (stray !== undefined) {
    const meant = keyFor(stray) ? `get ${stray}` : nearest(stray, ['list', 'get', 'set', 'unset']);
    throw new Misuse(`There is no command config ${quoted(stray)}. Did you mean config ${meant}?`);
  }
  const survey = soundSurvey();
  const entries = KEYS.map((key) => entryOf(key, survey));
  const row = ({ key, text, source }: Entry): string[] => [key, oneLine(text, 40), source];
  show(entries, options.json, (all) => table([['SETTING', 'VALUE', 'FROM'], ...all.map(row)]));
}

function get(name: string, options: Options): void {
  show(entryOf(parseKey(name), soundSurvey()), options.json, ({ text }) => text);
}

async function set(name: string, words: string[]): Promise<void> {
  const key = parseKey(name);
  const { saveSetting } = await import('../../settings/save.ts');
  await saveSetting(key, words.join(' '));
  print(`Saved ${key} in ${configFile()}. For the default again: overtime-ctl config unset ${key}`);
  showInForce(key);
}

async function unset(name: string): Promise<void> {
  const { unsetSetting } = await import('../../settings/save.ts');
  print(printable((await unsetSetting(name)) ? `Removed ${name} from ${configFile()}.` : `${name} was not set.`));
  const key = keyFor(name);
  if (key) showInForce(key);
}

function showInForce(key: Key): void {
  const survey = surveySettings({ project: settingsFolder(process.cwd()) });
  const { text, source } = entryOf(key, survey);
  const overridden = source !== configFile() && source !== 'default';
  print(printable(`${key} is ${text}${overridden ? `, because ${source} overrides the file` : ''}.`));
  for (const error of survey.errors) console.error(printable(error));
}

/** Values that a fault hides are not shown as if they were in force. */
function soundSurvey(): Survey {
  const survey = surveySettings({ project: settingsFolder(process.cwd()) });
  if (survey.errors.length) throw new Failure(survey.errors.join('\n'));
  for (const warning of survey.warnings) console.error(printable(warning));
  return survey;
}

function entryOf(key: Key, { settings, sources }: Survey): Entry {
  const value = settings[key] ?? null;
  return { key, value, text: formatSetting(key, settings[key]), source: sources[key] ?? 'default' };
}
