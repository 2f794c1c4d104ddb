import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { stateFile } from '../state/paths.ts';
import { listDir, readText, writeAtomic } from '../system/files.ts';

// The jobs whose outcome the user has not been shown, each with its work tree. Session start reads only these.

export function markUnread(id: string, top: string): void {
  writeAtomic(join(unreadDir(), id), top, { durable: false });
}

export function markRead(id: string): void {
  rmSync(join(unreadDir(), id), { force: true });
}

export function unreadJobs(): { id: string; top: string }[] {
  const ids = listDir(unreadDir()).filter((name) => !name.startsWith('.'));
  return ids.map((id) => ({ id, top: readText(join(unreadDir(), id)) ?? '' }));
}

function unreadDir(): string {
  return stateFile('unread');
}
