import { currentSession } from '../../jobs/job.ts';
import { describeEnd } from '../../jobs/outcome.ts';
import { entryOfSession, successorOf } from '../../jobs/session-job.ts';
import { readNote, removeNote } from '../../jobs/session-notes.ts';

/** Why this terminal may not go on, if a run has taken its conversation over. */
export function handoverNotice(sessionId: string): { text: string; ended: boolean } | undefined {
  const note = readNote(sessionId, 'handover');
  if (!note) return undefined;
  const latest = successorOf(note.to).id;
  const entry = entryOfSession(latest);
  const { id, job, verdict } = entry ?? {};
  if (!job || (verdict && !job.run && id === note.jobId)) {
    removeNote(sessionId, 'handover');
    return undefined;
  }
  if (!verdict && (job.run || job.phase.state === 'running')) {
    const text = `overtime is carrying this conversation on in the background (job ${id}), and a second agent would get in its way.
Watch it: overtime-ctl logs -f ${id}
Take it back: /overtime cancel`;
    return { text, ended: false };
  }
  const outcome = entry && verdict && job.run ? `\n${describeEnd(entry)}` : '';
  const text = `overtime carried this conversation on, and this terminal does not show that work.${outcome}
Go on from there: /resume ${latest}
The full story: /overtime report`;
  return { text, ended: true };
}

/** The user goes on in this terminal regardless. From here it is a conversation of its own, apart from the copy. */
export function takeBack(sessionId: string): void {
  removeNote(sessionId, 'handover');
  removeNote(sessionId, 'parked');
  const { job, verdict } = entryOfSession(sessionId) ?? {};
  if (job && !verdict && currentSession(job).id !== sessionId) removeNote(sessionId, 'job');
}
