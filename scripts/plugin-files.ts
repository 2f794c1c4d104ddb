import { readFileSync } from 'node:fs';
import { description, license, version } from '../package.json';
import { PLUGIN_NAME, SLASH_COMMANDS } from '../src/claude/config/command-list.ts';
import { commandFile } from '../src/claude/config/slash-commands.ts';
import { hookGroups } from '../src/install/hook-command.ts';

/** The generated files of the plugin and its marketplace, by their paths in the repository. */
export function pluginFiles(): Record<string, string> {
  const author = { name: 'The overtime contributors' };
  const groups = hookGroups('"$CLAUDE_PLUGIN_ROOT/hook.sh"');
  const json = (value: object): string => `${JSON.stringify(value, null, 2)}\n`;
  const commands = Object.keys(SLASH_COMMANDS).map((name) => [`plugin/commands/${name}.md`, commandFile(name)]);
  return {
    '.claude-plugin/marketplace.json': json({
      name: PLUGIN_NAME,
      description,
      owner: author,
      // At the repository's top, Claude Code would install every development dependency.
      plugins: [{ name: PLUGIN_NAME, source: './plugin', description }],
    }),
    'plugin/.claude-plugin/plugin.json': json({ name: PLUGIN_NAME, version, description, author, license }),
    'plugin/hooks/hooks.json': json({
      modules: ['./module.js'],
      hooks: Object.fromEntries(groups.map(([event, group]) => [event, [group]])),
    }),
    // Claude Code loads no module through a link that leaves the plugin's folder.
    'plugin/hooks/module.js': readFileSync('dist/module.js', 'utf8'),
    ...Object.fromEntries(commands),
  };
}
