import { existsSync } from 'node:fs';
import type { Session } from '../claude/sessions/session.ts';
import { readActivity } from '../claude/transcript/activity.ts';
import { jobDir } from '../state/paths.ts';
import { isAlive } from '../system/processes.ts';
import { currentSession, type Job } from './job.ts';
import { readNote } from './session-notes.ts';
import { type Entry, readEntry } from './store.ts';

/** The newest job of a session, or the job that made this copy of one. */
export function entryOfSession(sessionId: string): Entry | undefined {
  const id = readNote(sessionId, 'job')?.id;
  return id && existsSync(jobDir(id)) ? readEntry(id) : undefined;
}

export function liveJobOf(sessionId: string): Job | undefined {
  const entry = entryOfSession(sessionId);
  return entry?.verdict ? undefined : entry?.job;
}

/** Where a conversation has got to: runs may have carried it on in a copy, and in a copy of that. */
export function successorOf(session: Session): Session {
  const next = readNote(session.id, 'handover')?.to ?? copyAhead(session);
  return next && next.id !== session.id ? successorOf(next) : session;
}

/** The old terminal is let go after one stopped prompt, but the copy has the latest turns until a model answers there. */
function copyAhead({ id, transcript }: Session): Session | undefined {
  const job = entryOfSession(id)?.job;
  if (!job || currentSession(job).id === id) return undefined;
  const repliedAt = readActivity(transcript).lastReply?.at ?? 0;
  return repliedAt < (job.run?.endedAt ?? job.createdAt) ? currentSession(job) : undefined;
}

/** Whether a live `overtime-ctl wrap` means to type the session's resume. */
export function wrapperWaits(sessionId: string): boolean {
  const wrapper = readNote(sessionId, 'wrapper');
  return wrapper !== undefined && isAlive(wrapper);
}
