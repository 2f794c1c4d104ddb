import { checkCommand } from './command.ts';
import { mcpToolWipes } from './data/mcp.ts';
import { wordsIn } from './data/names.ts';
import { refuseWipe } from './data/wipe.ts';
import { checkFileWrite } from './file-write.ts';
import { judge, LEAVE_TO_USER, type Refusal, refuse } from './refusal.ts';
import { refusePush } from './rules/git.ts';
import { refusePublishing } from './rules/publish.ts';
import type { Scope } from './scope.ts';
import { byName } from './shell/options.ts';

type Input = Record<string, unknown>;

/** Judges one tool call of an unattended run. Undefined means that the guard has no objection. */
export function checkTool(name: string, input: Input, scope: Scope): Refusal | undefined {
  const asMcpTool = name.startsWith('mcp__') ? judge(() => checkMcpTool(name, input, scope)) : undefined;
  if (asMcpTool) return asMcpTool;
  if (SHELL_TOOL.test(name) && typeof input.command === 'string') return checkCommand(input.command, scope);
  return judge(() => TOOLS.get(name)?.(input, scope, name));
}

const SHELL_TOOL = /^(Bash|Monitor|PowerShell)$|^mcp__.*(bash|shell|terminal|command|exec|process)/i;
const READING_VERB = /^(get|list|search|read|view|show|check|find|fetch|describe|preview|validate)$/;

const TOOLS = byName<(input: Input, scope: Scope, name: string) => unknown>({
  Bash: () => refuse('unreadable', 'This call has no command to check. Send the command as text.'),
  'Write Edit MultiEdit NotebookEdit': (input, scope) => {
    const path = input.file_path ?? input.notebook_path;
    if (typeof path !== 'string') refuse('unreadable', 'This call names no file to check. Give its absolute path.');
    checkFileWrite(path, scope);
  },
  'CronCreate CronDelete': (_input, _scope, name) => refuseLater(name),
  ScheduleWakeup: (input, _scope, name) => input.stop !== true && refuseLater(name),
  RemoteTrigger: (input, _scope, name) => !/^(list|get)/.test(String(input.action)) && refuseLater(name),
  'Agent Task': (input) => input.isolation === 'remote' && refuseLater('A remote agent'),
  Artifact: (input, _scope, name) =>
    /^(publish|upload|delete)/.test(String(input.action ?? 'publish')) && refusePublishing(name),
  Projects: (input, _scope, name) => /_(write|delete)$/.test(String(input.method)) && refusePublishing(name),
  ExitWorktree: (input) =>
    input.discard_changes === true &&
    refuse('discard', 'This would delete a work tree with its unmerged work. Leave it with action "keep".'),
});

/** An MCP tool is known only by its name and input, so only the plain cases are refused. */
function checkMcpTool(name: string, input: Input, { allow = [], allowRules = [] }: Scope): void {
  const words = wordsIn(name.slice(name.lastIndexOf('__') + 2));
  // A rule for a tool that takes any statement is a blanket one.
  const allowed = allow.includes(name) || (allowRules.includes(name) && mcpToolWipes(name, words, {}));
  if (!allowed && mcpToolWipes(name, words, input)) refuseWipe(name);
  if (words.some((word) => READING_VERB.test(word))) return;
  const phrase = words.join(' ');
  if (/\bpush\b(?! notif)|\bcreate or update file\b/.test(phrase)) refusePush(name);
  const publishes =
    /\b(publish|deploy)\b|\b(merge|accept|create) (pull|pr|mr|merge)\b|\b(pr|mr|request) merge$|\bcreate (release|deployment)\b|^merge$/;
  if (publishes.test(phrase)) refusePublishing(name);
}

function refuseLater(what: string): never {
  refuse(
    'schedule',
    `${what} starts or changes work outside this run and its limits. Do the work here and now. ${LEAVE_TO_USER}`,
  );
}
