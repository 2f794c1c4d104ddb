import { description, license, version } from '../package.json';
import { PLUGIN_NAME } from '../src/claude/config/plugin.ts';
import { commandFile, SLASH_COMMANDS } from '../src/claude/config/slash-commands.ts';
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
    'plugin/hooks/hooks.json': json({ hooks: Object.fromEntries(groups.map(([event, group]) => [event, [group]])) }),
    ...Object.fromEntries(commands),
  };
}
