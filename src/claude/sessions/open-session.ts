import { resolve } from 'node:path';
import { changedAt } from '../../system/files.ts';
import { findSession, foldersAround, projectFolder, sessionsWithId, worktreeAround } from './find-session.ts';
import { openSessions } from './registry.ts';
import type { Session } from './session.ts';

/**
 * As `findSession`, but one that is open comes first. It may have moved into a worktree, or have no transcript yet.
 * Of several, it is the one that was started or written to last.
 */
export function findOpenSession({ id, cwd }: { id?: string; cwd: string }): Session {
  const prefix = id?.trim().toLowerCase();
  const folders = foldersAround(cwd);
  const open = openSessions().filter((session) =>
    id === undefined
      ? belongsTo(session.cwd, folders)
      : prefix && session.id.startsWith(prefix) && sessionsWithId(prefix).length === 0,
  );
  const timed = open.map(({ id, cwd, startedAt }) => {
    const session = sessionsWithId(id)[0] ?? { id, transcript: `${projectFolder(cwd)}/${id}.jsonl` };
    return { session, at: Math.max(startedAt, changedAt(session.transcript)) };
  });
  return timed.sort((a, b) => b.at - a.at)[0]?.session ?? findSession({ id, cwd });
}

export function isOpen(sessionId: string): boolean {
  return openSessions().some(({ id }) => id === sessionId);
}

function belongsTo(cwd: string, folders: string[]): boolean {
  const worktree = worktreeAround(cwd);
  return folders.includes(cwd) || (worktree !== undefined && folders.includes(resolve(worktree, '../../..')));
}
