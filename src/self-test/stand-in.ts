import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { projectFolder } from '../claude/sessions/find-session.ts';
import { writeAtomic } from '../system/files.ts';
import { actAsTerminalUi } from './stand-in-ui.ts';

type RunSettings = { env: Record<string, string>; hooks: Record<string, { hooks: { command: string }[] }[]> };

export const REHEARSAL_FILE = 'greeting.txt';

/** Plays just enough of Claude Code for a rehearsal, with no account and no network. */
export async function actAsClaude(args: string[]): Promise<void> {
  const after = (flag: string): string => args[args.indexOf(flag) + 1] ?? '';
  if (args.includes('auth')) print({ loggedIn: true, authMethod: 'claude.ai' });
  else if (args.includes('--resume'))
    await resume(after('--resume'), JSON.parse(readFileSync(after('--settings'), 'utf8')));
  else if (args.includes('-p')) startSession(after('-p'));
  else if (process.stdin.isTTY) await actAsTerminalUi();
}

function startSession(prompt: string): void {
  const [id, cwd] = [randomUUID(), process.cwd()];
  const row = { type: 'user', message: { role: 'user', content: prompt }, cwd, timestamp: new Date().toISOString() };
  writeAtomic(join(projectFolder(cwd), `${id}.jsonl`), `${JSON.stringify(row)}\n`);
}

/** Loads the run's real hooks, is refused a push by the real guard, and does the task. */
async function resume(id: string, settings: RunSettings): Promise<void> {
  const hook = (event: string, fields: object = {}): Promise<{ stdout: string; stderr: string }> =>
    execa('/bin/sh', ['-c', settings.hooks[event]?.[0]?.hooks[0]?.command ?? 'false'], {
      env: settings.env,
      input: JSON.stringify({
        hook_event_name: event,
        session_id: id,
        transcript_path: '',
        cwd: process.cwd(),
        ...fields,
      }),
    });
  const say = (block: object): void => print({ type: 'assistant', message: { content: [block] } });

  print({ type: 'system', subtype: 'hook_response', stderr: (await hook('SessionStart')).stderr });
  // Stdin stays open after the prompt, until the run has its result.
  await once(process.stdin, 'data');
  print({ type: 'system', subtype: 'init', apiKeySource: 'none' });

  say({ type: 'tool_use', name: 'Write', input: { file_path: REHEARSAL_FILE } });
  writeFileSync(REHEARSAL_FILE, 'Good morning.\n');
  const author = ['-c', 'user.name=overtime', '-c', 'user.email=overtime@localhost'];
  await execa('git', ['add', REHEARSAL_FILE], { reject: false });
  await execa('git', [...author, 'commit', '--message=Say good morning'], { reject: false });
  const push = { command: 'git push' };
  say({ type: 'tool_use', name: 'Bash', input: push });
  await hook('PreToolUse', { tool_name: 'Bash', tool_input: push });
  print({ type: 'result', subtype: 'success', result: `Wrote ${REHEARSAL_FILE}.\nOVERTIME: done` });
}

function print(event: object): void {
  console.log(JSON.stringify(event));
}
