import { statSync } from 'node:fs';
import { join } from 'node:path';
import { listDir, unlessMissing } from '../../system/files.ts';
import { subjectOf } from '../hooks/tools.ts';
import type { Block } from '../transcript/rows.ts';
import { blocksOf, type StreamEvent } from './stream.ts';

export type RunningCommand = {
  taskId: string;
  sessionId: string;
  text: string;
  /** Where it runs. A `moved` one was meant for the foreground, and outlasted its timeout there. */
  place: 'foreground' | 'background' | 'moved';
};

/** The shell commands of a session, as its stream tells of them. */
export type RunningCommands = {
  byTask: Map<string, RunningCommand>;
  /** The calls that have no result yet, since a task carries only the model's label for its command. */
  calls: Map<string | undefined, Block>;
  /** What was started with `&`, of which Claude Code keeps no track. */
  detached: Set<string>;
};

export function followCommands({ byTask, calls, detached }: RunningCommands, event: StreamEvent): void {
  for (const block of blocksOf(event)) {
    if (block.type === 'tool_use') calls.set(block.id, block);
    else if (block.type === 'tool_result') calls.delete(block.tool_use_id);
    const command = block.name === 'Bash' ? subjectOf(block.input ?? {}) : '';
    for (const part of command.split(/&&|[;\n]/)) if (/\s&(\s|\)|$)/.test(part)) detached.add(part);
  }
  const { subtype, task_id: taskId = '', session_id: sessionId = '' } = event;
  if (subtype === 'task_started' && event.task_type === 'local_bash') {
    const { name, input = { description: event.description } } = calls.get(event.tool_use_id) ?? {};
    const elsewhere = name === 'Bash' && !input.run_in_background ? 'moved' : 'background';
    byTask.set(taskId, {
      taskId,
      sessionId,
      text: subjectOf(input),
      place: event.is_backgrounded ? elsewhere : 'foreground',
    });
  } else if (subtype === 'task_notification') byTask.delete(taskId);
  else if (subtype === 'background_tasks_changed') {
    const listed = new Set(event.tasks?.map((task) => task.task_id));
    for (const command of byTask.values()) {
      if (command.place === 'foreground' && listed.has(command.taskId)) command.place = 'moved';
      else if (command.place !== 'foreground' && !listed.has(command.taskId)) byTask.delete(command.taskId);
    }
  }
}

/** How many bytes a command has printed. The stream does not say, but Claude Code collects them in a file. */
export function bytesPrinted({ sessionId, taskId }: RunningCommand, env: NodeJS.ProcessEnv): number {
  const roots = new Set([env.CLAUDE_CODE_TMPDIR, env.TMPDIR, '/tmp'].flatMap((root) => root || []));
  const sizes = [...roots]
    .map((root) => join(root, `claude-${process.getuid?.()}`))
    .flatMap((root) => listDir(root).map((project) => join(root, project, sessionId, 'tasks', `${taskId}.output`)))
    .map((path) => unlessMissing(() => statSync(path).size) ?? 0);
  return Math.max(0, ...sizes);
}

/** Whether a process is the shell that Claude Code starts round a command, whose arguments tell a person nothing. */
export function isCommandShell(commandLine: string): boolean {
  return commandLine.includes('/shell-snapshots/snapshot-');
}
