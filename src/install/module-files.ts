import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { PLUGIN_NAME, SLASH_COMMANDS } from '../claude/config/command-list.ts';
import { moduleFolder } from '../claude/config/module.ts';
import { commandFile } from '../claude/config/slash-commands.ts';
import { listDir, readText } from '../system/files.ts';
import { packageFile } from '../system/folders.ts';
import type { Plan } from './file-plan.ts';
import { LAUNCHER_WORD } from './hook-command.ts';

const SIGNATURE = 'Written by overtime-ctl, which replaces and removes this folder.';

/** The module as a plugin of its own. It is a copy, not a link, so that it can be shared between machines. */
export function modulePlan(wanted: boolean): Plan {
  if (moduleOwner() === 'user') return [];
  const json = (value: object): string => `${JSON.stringify(value, null, 2)}\n`;
  const files: Plan = [
    ['hook.sh', `# ${SIGNATURE}\nf=${LAUNCHER_WORD}; [ -r "$f" ] && . "$f"\n`],
    ['hooks/module.js', wanted ? readFileSync(packageFile('dist/module.js'), 'utf8') : undefined],
    ['hooks/hooks.json', json({ modules: ['./module.js'] })],
    ['.claude-plugin/plugin.json', json({ name: PLUGIN_NAME, description: "overtime's module" })],
    // Claude Code lets a module take over the name of a plugin's command, but not that of a user's.
    ...Object.keys(SLASH_COMMANDS).map((name): Plan[number] => [`commands/${name}.md`, commandFile(name)]),
  ];
  return files.map(([name, text]) => [join(moduleFolder(), name), wanted ? text : undefined]);
}

export function moduleOwner(): 'overtime' | 'user' | undefined {
  if (readText(join(moduleFolder(), 'hook.sh'))?.includes(SIGNATURE)) return 'overtime';
  return listDir(moduleFolder()).length > 0 ? 'user' : undefined;
}
