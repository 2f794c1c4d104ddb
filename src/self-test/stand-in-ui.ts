import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { claudeDir } from '../claude/config/folders.ts';
import { projectFolder } from '../claude/sessions/find-session.ts';
import { SECOND } from '../system/clock.ts';
import { appendLine, writeAtomic } from '../system/files.ts';

export const REHEARSED_LIMIT = "You've hit your 5-hour limit";
export const REHEARSED_REPLY = 'Resumed after the reset by: ';

const RULE = '─'.repeat(60);

/** Plays Claude Code's terminal UI at a limit that lifts in three seconds. It answers one prompt after that, and exits. */
export async function actAsTerminalUi(): Promise<void> {
  const [sessionId, cwd, { pid }] = [randomUUID(), process.cwd(), process];
  const transcript = join(projectFolder(cwd), `${sessionId}.jsonl`);
  const record = (type: string, content: string, more: object = {}): void =>
    appendLine(transcript, JSON.stringify({ type, message: { content }, timestamp: new Date(), ...more }));
  const resetsAt = Math.ceil(Date.now() / SECOND) + 3;
  const refuse = (): void => {
    record('assistant', REHEARSED_LIMIT, { isApiErrorMessage: true, quotaLimits: { status: 'rejected', resetsAt } });
    process.stdout.write(`\x1b[J  ⎿  ${REHEARSED_LIMIT}\n\n${RULE}\n\n${RULE}\x1b[A\r❯ `);
  };

  writeAtomic(transcript, '');
  const entry = { pid, sessionId, cwd, startedAt: Date.now(), status: 'idle' };
  writeAtomic(join(claudeDir(), 'sessions', `${pid}.json`), JSON.stringify(entry));
  refuse();
  for await (const prompt of createInterface({ input: process.stdin })) {
    record('user', prompt);
    if (Date.now() < resetsAt * SECOND) refuse();
    else {
      record('assistant', REHEARSED_REPLY);
      console.log(`\x1b[J● ${REHEARSED_REPLY}${prompt}`);
      break;
    }
  }
  process.stdin.destroy();
}
