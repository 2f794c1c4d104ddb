import { lstatSync } from 'node:fs';
import { join } from 'node:path';
import { listDir, readText, unlessMissing } from '../../system/files.ts';
import { SLASH_COMMANDS } from './command-list.ts';
import { claudeDir } from './folders.ts';

const SIGNATURE = '<!-- Written by overtime-ctl, which replaces and removes this file. -->';

/** A hook answers the command. The body reaches the model only when hooks are off or the package has gone. */
export function commandFile(name: string): string {
  const { description, hint } = SLASH_COMMANDS[name] ?? {};
  return `---
name: ${name}
description: ${JSON.stringify(description)}
${hint ? `argument-hint: ${JSON.stringify(hint)}\n` : ''}disable-model-invocation: true
---
${SIGNATURE}
Use no tools. Tell the user only this: /${name} did nothing, because overtime's hook did not run. \`overtime-ctl doctor\` says why.
`;
}

export function commandPath(name: string): string {
  return join(claudeDir(), 'commands', `${name}.md`);
}

export function isOurCommandFile(name: string): boolean {
  return readText(commandPath(name))?.includes(SIGNATURE) ?? false;
}

/** Whose command a name is in this Claude Code configuration. */
export function commandOwner(name: string): 'overtime' | 'user' | undefined {
  if (hasSkill(claudeDir(), name)) return 'user';
  if (isOurCommandFile(name)) return 'overtime';
  // A link whose target is away for now is the user's too.
  return unlessMissing(() => lstatSync(commandPath(name))) ? 'user' : undefined;
}

/** A skill answers to its folder's name, and to the one in its front matter. */
export function hasSkill(configDir: string, name: string): boolean {
  const named = new RegExp(`^name:[ \\t]*["']?${name}["']?\\s*$`, 'm');
  return listDir(join(configDir, 'skills')).some((folder) => {
    const text = readText(join(configDir, 'skills', folder, 'SKILL.md'));
    return text !== undefined && (folder === name || named.test(text.split(/^---/m)[1] ?? ''));
  });
}

/** The name of our command that an expansion is for. A user's or a project's command of the same name is not ours. */
export function ourCommand(name: string, source: string | undefined): string | undefined {
  const bare = name.replace(/^overtime:/, '');
  if (!Object.hasOwn(SLASH_COMMANDS, bare)) return undefined;
  return bare !== name || (source !== 'projectSettings' && commandOwner(bare) === 'overtime') ? bare : undefined;
}

/** Whether a prompt, as typed, calls one of our commands. */
export function typesOurCommand(prompt: string | undefined): boolean {
  const [, plugin, name = ''] = /^\s*\/(overtime:)?([\w-]+)(?:\s|$)/.exec(prompt ?? '') ?? [];
  return Object.hasOwn(SLASH_COMMANDS, name) && (plugin !== undefined || commandOwner(name) !== 'user');
}
