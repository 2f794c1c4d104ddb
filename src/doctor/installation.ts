import { existsSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { SLASH_COMMANDS } from '../claude/config/command-list.ts';
import { claudeDir } from '../claude/config/folders.ts';
import { isPluginBuild, PLUGIN_ID, pluginData } from '../claude/config/plugin.ts';
import { policies } from '../claude/config/policy.ts';
import {
  type ClaudeSettings,
  parseSettings,
  readSettingsText,
  settingsLayers,
  settingsPath,
} from '../claude/config/settings-file.ts';
import { commandFile, commandOwner, commandPath, hasSkill } from '../claude/config/slash-commands.ts';
import { isOurCommand, launcherPath } from '../install/hook-command.ts';
import { moduleOwner } from '../install/module-files.ts';
import { stateOfHooks } from '../install/user-settings.ts';
import { messageOf } from '../system/errors.ts';
import { readText } from '../system/files.ts';
import { packageFile } from '../system/folders.ts';
import { type Finding, ok, problem, warning } from './finding.ts';

type Layer = { path: string; settings: ClaudeSettings };

const INSTALL = 'Run: overtime-ctl install';
const NAMES = Object.keys(SLASH_COMMANDS);

export async function checkInstallation(project: string): Promise<Finding[]> {
  const user = parseSettings(readSettingsText(settingsPath()));
  const findings: Finding[] = [];
  const layers = settingsLayers(project).flatMap((path): Layer[] => {
    try {
      return [{ path, settings: parseSettings(readSettingsText(path)) }];
    } catch (error) {
      findings.push(warning(messageOf(error)));
      return [];
    }
  });
  const plugin = layers.map(({ settings }) => settings.enabledPlugins[PLUGIN_ID]).find((on) => on !== undefined);
  const hooks = stateOfHooks(user);

  if (hooks === 'stale') findings.push(problem(`The hooks in ${settingsPath()} are out of date. ${INSTALL}`));
  else if (hooks === 'current') findings.push(await checkLauncher());
  else findings.push(plugin ? checkPlugin() : problem(`overtime is not installed in ${claudeDir()}. ${INSTALL}`));
  if (hooks === 'absent' && !plugin) return findings;
  if (hooks !== 'absent' && plugin) {
    const fix = `Drop the second with: claude plugin uninstall ${PLUGIN_ID}`;
    findings.push(
      warning(
        `Both the package and the plugin are installed. Nothing runs twice, but each command is listed twice. ${fix}`,
      ),
    );
  }
  if (!isOurCommand(user.statusLine?.command)) {
    findings.push(
      warning(`overtime's status line is off, so it learns your usage only when a limit strikes. ${INSTALL}`),
    );
  }
  return [
    ...findings,
    ...checkSwitches([...(await policies()), ...layers]),
    ...checkCommands(project, hooks !== 'absent' && moduleOwner() !== 'overtime'),
  ];
}

/** Asks the launcher itself where a hook would go. With no hook named, it starts nothing. */
async function checkLauncher(): Promise<Finding> {
  const script = 'overtime_hook=; . "$1" && printf %s "$overtime_root"';
  const { stdout: root } = await execa('/bin/sh', ['-c', script, 'sh', launcherPath()], { reject: false });
  if (!root || !existsSync(join(root, 'dist/hook-session-start.cjs'))) {
    return problem(`The hooks do nothing, because the package that ${launcherPath()} should name has gone. ${INSTALL}`);
  }
  return realpathSync(root) === packageFile()
    ? ok(`The hooks are in ${settingsPath()}.`)
    : warning(`The hooks start another copy of overtime, in ${root}. To use this one, run: overtime-ctl install`);
}

function checkPlugin(): Finding {
  const log = join(pluginData(), 'build-failed.log');
  if (!isPluginBuild(join(pluginData(), 'package'))) {
    return problem('The plugin is not built. Type /overtime status in Claude Code, which builds it or says why not.');
  }
  if (!existsSync(log)) return ok('The plugin is on, and built.');
  return warning(`The plugin's update failed to build, so the old version serves. See ${log}; a new session retries.`);
}

function checkSwitches(layers: { path: string; settings: Record<string, unknown> }[]): Finding[] {
  return ['disableAllHooks', 'allowManagedHooksOnly'].flatMap((key) => {
    const decisive = layers.find(({ settings }) => settings[key] !== undefined);
    if (decisive?.settings[key] !== true) return [];
    return problem(`"${key}" in ${decisive.path} keeps overtime from answering commands and seeing limits. Remove it.`);
  });
}

/** A skill beats a command of its name, and the user's command beats the project's. */
function checkCommands(project: string, fromPackage: boolean): Finding[] {
  const local = join(project, '.claude');
  const findings = NAMES.flatMap((name) => {
    const projects = local !== claudeDir() && existsSync(join(local, 'commands', `${name}.md`));
    const way = fromPackage ? 'use overtime-ctl' : `type /overtime:${name}`;
    if (commandOwner(name) === 'user') return warning(`/${name} is your own. For overtime's, rename yours or ${way}.`);
    if (hasSkill(local, name) || (projects && !fromPackage)) {
      return warning(`/${name} is this project's own here. For overtime's, rename the project's or ${way}.`);
    }
    return projects ? warning(`overtime's /${name} hides this project's. Rename it in ${local}/commands.`) : [];
  });
  const stale = NAMES.filter(
    (name) => commandOwner(name) !== 'user' && readText(commandPath(name)) !== commandFile(name),
  );
  if (!fromPackage || stale.length === 0) return findings;
  return [...findings, problem(`Missing or out of date: ${stale.map((name) => `/${name}`).join(', ')}. ${INSTALL}`)];
}
