import { randomUUID } from 'node:crypto';
import { createReadStream, createWriteStream, existsSync } from 'node:fs';
import { cp, rename } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { createInterface } from 'node:readline';
import { pipeline } from 'node:stream/promises';
import { sideDir, tasksDir } from '../config/folders.ts';
import type { Session } from '../sessions/session.ts';

/**
 * Copies a session under a new id. `--fork-session` would drop its goal, task list, plan and subagents, and hide the
 * result from the session picker.
 */
export async function copySession(original: Session): Promise<Session> {
  const id = randomUUID();
  const transcript = join(dirname(original.transcript), `${id}.jsonl`);
  const folders = [
    [sideDir(original.transcript), sideDir(transcript)],
    [tasksDir(original.id), tasksDir(id)],
  ] as const;
  for (const [from, to] of folders) if (existsSync(from)) await cp(from, to, { recursive: true });

  const draft = `${transcript}.tmp`;
  await pipeline(
    async function* () {
      // Read as UTF-8, a row would also end at U+2028, which JSON leaves unescaped.
      for await (const line of createInterface({ input: createReadStream(original.transcript, 'latin1') })) {
        yield `${line.replaceAll(`"sessionId":"${original.id}"`, `"sessionId":"${id}"`)}\n`;
      }
    },
    createWriteStream(draft, { mode: 0o600, flush: true, encoding: 'latin1' }),
  );
  await rename(draft, transcript);
  return { id, transcript };
}
