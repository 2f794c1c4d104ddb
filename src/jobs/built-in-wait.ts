import type { OpenSession } from '../claude/sessions/registry.ts';
import type { Session } from '../claude/sessions/session.ts';
import { type BuiltInWait, readBuiltInWait } from '../claude/transcript/activity.ts';
import { readNote } from './session-notes.ts';

/** Claude Code's own wait as it really stands. It is lost with its process, and our commands cancel it unrecorded. */
export function builtInWaitOf(session: Session, open: OpenSession[]): BuiltInWait | undefined {
  const builtInWait = readBuiltInWait(session.transcript);
  if (builtInWait?.state !== 'armed') return builtInWait;
  const alive = open.some(({ id, startedAt }) => id === session.id && startedAt <= builtInWait.at);
  return alive && (readNote(session.id, 'command')?.at ?? 0) < builtInWait.at ? builtInWait : undefined;
}
