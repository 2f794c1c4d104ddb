import { existsSync } from 'node:fs';
import { registeredPids, sessionOfProcess } from '../claude/sessions/registry.ts';
import type { Session } from '../claude/sessions/session.ts';
import { processNotes, sessionFile } from '../state/paths.ts';
import { MINUTE } from '../system/clock.ts';
import { readNote, removeNote, writeNote } from './session-notes.ts';

// A terminal parks by moving to an empty session. Claude Code tells its hooks that the user has cleared the
// conversation, so the module leaves them a note first.

export function beginParking(pid: string, session: Session, now: number): void {
  writeNote(processNotes(pid), 'parked', { session, at: now });
}

export function endParking(pid: string): void {
  removeNote(processNotes(pid), 'parked');
}

/** The session that a Claude Code is letting go of just now. */
export function beingParked(pid: string | number, now: number): Session | undefined {
  const note = readNote(processNotes(pid), 'parked');
  return note && now - note.at < MINUTE ? note.session : undefined;
}

/** With these notes the command hooks and the status line serve the empty session too, should the module be unloaded. */
export function standIn(emptyId: string, session: Session, now: number): void {
  writeNote(emptyId, 'parked', { session, at: now });
  const handover = readNote(session.id, 'handover');
  if (!handover) return;
  writeNote(emptyId, 'job', { id: handover.jobId });
  writeNote(emptyId, 'handover', { ...handover, to: session });
}

/** The Claude Codes that have a session open. */
export function holdersOf(sessionId: string): number[] {
  return registeredPids().filter((pid) => sessionOfProcess(pid)?.id === sessionId);
}

/** Whether the module was ever loaded there. Only an answer shows that it still is. */
export function hasModule(pid: number): boolean {
  return existsSync(sessionFile(processNotes(pid), 'module-alive'));
}
