import { isOpen } from '../../claude/sessions/open-session.ts';
import { beingParked, hasModule, holdersOf } from '../../jobs/parked-terminal.ts';
import { hasEnded } from '../../jobs/store.ts';
import { SECOND } from '../../system/clock.ts';
import { waitFor } from '../../system/wait.ts';

const PATIENCE = 10 * SECOND;

/** Waits for the module to see the handover and park. False if some terminal keeps the session. */
export async function terminalLetsGo(jobId: string, sessionId: string): Promise<boolean> {
  const holders = holdersOf(sessionId);
  // Claude Code still writes to the transcript for a moment after it has named its new session.
  const released = (): boolean => !isOpen(sessionId) && !holders.some((pid) => beingParked(pid, Date.now()));
  if (holders.some(hasModule)) await waitFor(() => released() || hasEnded(jobId), PATIENCE, 100);
  return !isOpen(sessionId);
}
