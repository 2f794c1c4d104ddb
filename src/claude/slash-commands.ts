import { join } from 'node:path';
import { readText } from '../system/files.ts';
import { claudeDir } from './folders.ts';

export const SLASH_COMMANDS: Record<string, { description: string; hint?: string }> = {
  overtime: {
    description: 'Resume this session later, unattended',
    hint: '[2h30m | 3am | status | cancel | report | help]',
  },
  budget: { description: "Show this session's spend cap, or set it", hint: '[$5 | 200k]' },
  'budget-arm': { description: 'Halt this session once it has spent this much more', hint: '$5 | 200k' },
  'budget-status': { description: 'Show what has been spent of the cap' },
  'budget-reset': { description: 'Count the cap again from now' },
  'budget-disarm': { description: 'Remove the cap' },
  'budget-default': { description: 'Set the cap that /goal arms', hint: '$50 | 5M' },
};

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

/** Whose command a name is in this Claude Code configuration. */
export function commandOwner(name: string): 'overtime' | 'user' | undefined {
  if (readText(join(claudeDir(), 'skills', name, 'SKILL.md')) !== undefined) return 'user';
  const text = readText(commandPath(name));
  if (text === undefined) return undefined;
  return text.includes(SIGNATURE) ? 'overtime' : 'user';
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
