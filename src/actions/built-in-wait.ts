import type { Activity } from '../claude/activity.ts';
import type { OpenSession } from '../claude/registry.ts';
import { readNote } from '../jobs/session-notes.ts';

/** Claude Code's own wait as it really stands. It is lost with its process, and our commands cancel it unrecorded. */
export function builtInWaitOf(
  sessionId: string,
  { builtInWait }: Activity,
  open: OpenSession[],
): Activity['builtInWait'] {
  if (builtInWait?.state !== 'armed') return builtInWait;
  const alive = open.some(({ id, startedAt }) => id === sessionId && startedAt <= builtInWait.at);
  return alive && (readNote(sessionId, 'command')?.at ?? 0) < builtInWait.at ? builtInWait : undefined;
}
