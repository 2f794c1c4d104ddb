import { existsSync, lstatSync, rmdirSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import * as v from 'valibot';
import { SLASH_COMMANDS } from '../claude/config/command-list.ts';
import { claudeDir } from '../claude/config/folders.ts';
import { moduleFolder } from '../claude/config/module.ts';
import { isPluginBuild, PLUGIN_ID } from '../claude/config/plugin.ts';
import { parseSettings, readSettingsText, settingsPath, splitBom } from '../claude/config/settings-file.ts';
import { commandFile, commandOwner, commandPath, isOurCommandFile } from '../claude/config/slash-commands.ts';
import { surveySettings } from '../settings/load.ts';
import { stateFile } from '../state/paths.ts';
import { listDir, readText, unlessMissing } from '../system/files.ts';
import { packageFile } from '../system/folders.ts';
import { hashName } from '../system/hash.ts';
import { parseIfValid } from '../system/json.ts';
import { lastingPath } from '../system/lasting-path.ts';
import { withLock } from '../system/lock.ts';
import { carryOut, type Plan } from './file-plan.ts';
import { isOurCommand, launcherFile, launcherPath } from './hook-command.ts';
import { moduleOwner, modulePlan } from './module-files.ts';
import { stateOfHooks, withHooks, withoutHooks, withoutStatusLine, withStatusLine } from './user-settings.ts';

export type Installed = {
  changed: string[];
  /** The plugin brings the commands and hooks, so only the status line was wanted. */
  statusLineOnly: boolean;
  keptCommands: string[];
  hooksDisabled: boolean;
  statusLineKept: boolean;
};
export type Uninstalled = { changed: string[]; pluginStays: boolean };

/** The backup: settings.json as it was without us at the last install. Null if there was none. */
const Receipt = v.object({ version: v.literal(1), before: v.nullable(v.string()), hadCommandsFolder: v.boolean() });

const NAMES = Object.keys(SLASH_COMMANDS);

export function install(dryRun: boolean): Promise<Installed> {
  return withSettings(dryRun, (present, clean) => {
    const statusLineOnly = isPluginBuild();
    const withModule = !statusLineOnly && surveySettings().settings.module && moduleOwner() !== 'user';
    const wanted = statusLineOnly || withModule ? [] : NAMES.filter((name) => commandOwner(name) !== 'user');
    const settings = parseSettings(present);
    const plan: Plan = [[launcherPath(), launcherFile(lastingPath(packageFile()), lastingPath(process.execPath))]];
    if (
      stateOfHooks(settings) !== (statusLineOnly ? 'absent' : 'current') ||
      !isOurCommand(settings.statusLine?.command)
    ) {
      const { bom, json } = splitBom(clean);
      const hadCommandsFolder = readReceipt()?.hadCommandsFolder ?? existsSync(commandsFolder());
      plan.push(
        [receiptPath(), JSON.stringify({ version: 1, before: clean ?? null, hadCommandsFolder })],
        [settingsPath(), bom + withStatusLine(statusLineOnly ? json : withHooks(json))],
      );
    }
    return {
      changed: apply([...plan, ...commandPlan(wanted)], withModule, dryRun),
      statusLineOnly,
      keptCommands: NAMES.filter((name) => commandOwner(name) === 'user'),
      hooksDisabled: settings.disableAllHooks === true,
      statusLineKept: parseSettings(clean).statusLine !== undefined,
    };
  });
}

export function uninstall(dryRun: boolean): Promise<Uninstalled> {
  return withSettings(dryRun, (_present, clean) => {
    const madeFolder = readReceipt()?.hadCommandsFolder === false;
    const gone: Plan = [launcherPath(), receiptPath()].map((path) => [path, undefined]);
    const changed = apply([[settingsPath(), clean], ...commandPlan([]), ...gone], false, dryRun);
    if (!dryRun && madeFolder && listDir(commandsFolder()).length === 0)
      unlessMissing(() => rmdirSync(commandsFolder()));
    return { changed, pluginStays: parseSettings(clean).enabledPlugins[PLUGIN_ID] === true };
  });
}

/** `work` gets settings.json as it is, and as it would be without us. */
async function withSettings<T>(dryRun: boolean, work: (present?: string, clean?: string) => T): Promise<T> {
  const run = (): T => {
    const present = readSettingsText(settingsPath());
    return work(present, cleaned(present));
  };
  return dryRun ? run() : withLock(stateFile('install'), run);
}

/** Where nothing else has changed, this is the backup, to the byte. */
function cleaned(present: string | undefined): string | undefined {
  const { bom, json } = splitBom(present);
  const receipt = readReceipt();
  const backup = receipt?.before ?? undefined;
  const before = parseSettings(backup);
  const rest = withoutStatusLine(withoutHooks(json, before), before);
  if (rest === json) return present;
  const untouched = receipt && isDeepStrictEqual(JSON.parse(rest), JSON.parse(splitBom(backup).json));
  return untouched ? backup : bom + rest;
}

function commandPlan(wanted: string[]): Plan {
  return NAMES.filter((name) => wanted.includes(name) || isOurCommandFile(name)).map((name) => [
    commandPath(name),
    wanted.includes(name) ? commandFile(name) : undefined,
  ]);
}

/** The module counts as one change, under the name of its folder. */
function apply(plan: Plan, withModule: boolean, dryRun: boolean): string[] {
  const folder = moduleFolder();
  const dropped = !withModule && moduleOwner() === 'overtime';
  const changed = carryOut([...plan, ...modulePlan(withModule)], dryRun).filter((path) => path !== receiptPath());
  if (dropped && !dryRun) {
    // Claude Code may have added files of its own.
    rmSync(folder, { recursive: true, force: true });
    if (listDir(dirname(folder)).length === 0 && !lstatSync(dirname(folder)).isSymbolicLink())
      rmdirSync(dirname(folder));
  }
  return [...new Set(changed.map((path) => (path.startsWith(`${folder}/`) ? folder : path)))];
}

function commandsFolder(): string {
  return dirname(commandPath('overtime'));
}

function readReceipt(): v.InferOutput<typeof Receipt> | undefined {
  return parseIfValid(Receipt, readText(receiptPath()));
}

function receiptPath(): string {
  return join(stateFile('installs'), `${hashName(claudeDir())}.json`);
}
