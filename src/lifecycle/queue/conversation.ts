import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { projectFolder } from '../../claude/sessions/find-session.ts';
import type { Session } from '../../claude/sessions/session.ts';
import { rowsBackward } from '../../claude/transcript/rows.ts';
import { currentSession, type Job } from '../../jobs/job.ts';
import { writeNote } from '../../jobs/session-notes.ts';

/** Where Claude Code will record a conversation that begins in `folder`. */
export function sessionIn(folder: string, id: string): Session {
  const hash = Array.from({ length: folder.length }, (_, index) => folder.charCodeAt(index)).reduce(
    (sum, code) => (Math.imul(sum, 31) + code) | 0,
  );
  const name = projectFolder(folder);
  const isCut = name === projectFolder(`${folder}-`) && name === projectFolder(folder.slice(0, -1));
  return { id, transcript: join(isCut ? `${name}-${Math.abs(hash).toString(36)}` : name, `${id}.jsonl`) };
}

export function hasConversation(job: Job): boolean {
  for (const _row of rowsBackward(currentSession(job).transcript, ['type":"user"'])) return true;
  return false;
}

/** Before each attempt of a task that has no conversation yet, in the folder where it is to work. */
export function openConversation(job: Job): Job {
  if (!job.queue || hasConversation(job)) return job;
  const session = sessionIn(job.project, job.session.id);
  // An attempt that died early leaves a file that Claude Code will neither resume nor start anew.
  rmSync(currentSession(job).transcript, { force: true });
  writeNote(session.id, 'launch', { ...job.setup.launch, folder: job.project });
  return { ...job, session, run: job.run && { ...job.run, session } };
}
