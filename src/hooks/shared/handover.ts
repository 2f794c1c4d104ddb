import { existsSync } from 'node:fs';
import { jobDir } from '../../jobs/files.ts';
import { currentSession } from '../../jobs/job.ts';
import { readNote, removeNote } from '../../jobs/session-notes.ts';
import { readEntry } from '../../jobs/store.ts';
import { oneLine } from '../../system/text.ts';

/** Why this terminal may not go on, if a run has taken its conversation over. */
export function handoverNotice(sessionId: string): { text: string; ended: boolean } | undefined {
  const id = readNote(sessionId, 'handover')?.jobId;
  if (!id) return undefined;
  const { job, verdict } = existsSync(jobDir(id)) ? readEntry(id) : {};
  if (!job || (verdict && !job.run)) {
    removeNote(sessionId, 'handover');
    return undefined;
  }
  if (!verdict) {
    const text = `overtime is carrying this conversation on in the background (job ${id}), and a second agent would get in its way.
Watch it: overtime-ctl logs -f ${id}   Take it back: /overtime cancel`;
    return { text, ended: false };
  }
  const text = `overtime carried this conversation on, and this terminal does not show that work. It ended as ${verdict.state}: ${oneLine(verdict.reason, 300)}
Go on from there: /resume ${currentSession(job).id}
The full story: /overtime report`;
  return { text, ended: true };
}
