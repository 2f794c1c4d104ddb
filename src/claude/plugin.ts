import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { description, license, version } from '../../package.json';
import { packageFile } from '../system/folders.ts';
import { claudeDir } from './folders.ts';
import { hookGroups } from './hook-command.ts';
import { commandFile, SLASH_COMMANDS } from './slash-commands.ts';

const NAME = 'overtime';
export const PLUGIN_ID = `${NAME}@${NAME}`;

/** The generated files of the plugin and its marketplace, by their paths in the repository. */
export function pluginFiles(): Record<string, string> {
  const author = { name: 'The overtime contributors' };
  const groups = hookGroups('"$CLAUDE_PLUGIN_ROOT/hook.sh"');
  const json = (value: object): string => `${JSON.stringify(value, null, 2)}\n`;
  const commands = Object.keys(SLASH_COMMANDS).map((name) => [`plugin/commands/${name}.md`, commandFile(name)]);
  return {
    '.claude-plugin/marketplace.json': json({
      name: NAME,
      description,
      owner: author,
      // At the repository's top, Claude Code would install every development dependency.
      plugins: [{ name: NAME, source: './plugin', description }],
    }),
    'plugin/.claude-plugin/plugin.json': json({ name: NAME, version, description, author, license }),
    'plugin/hooks/hooks.json': json({ hooks: Object.fromEntries(groups.map(([event, group]) => [event, [group]])) }),
    ...Object.fromEntries(commands),
  };
}

/** Where plugin/build.mjs works. */
export function pluginData(): string {
  return join(claudeDir(), 'plugins/data', PLUGIN_ID.replace('@', '-'));
}

/** Whether the plugin built this copy of the package, and so brings its commands and hooks. */
export function isPluginBuild(root = packageFile()): boolean {
  return existsSync(join(root, 'built-from'));
}
