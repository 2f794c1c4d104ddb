import { existsSync } from 'node:fs';
import { jobFile } from '../jobs/files.ts';
import type { Job } from '../jobs/job.ts';
import { oweOutcome } from '../jobs/outcome-owed.ts';
import { readNote } from '../jobs/session-notes.ts';
import { hasEnded } from '../jobs/store.ts';
import { writeVerdict } from '../jobs/verdict.ts';
import type { Environment } from '../run/environment.ts';
import { SECOND } from '../system/clock.ts';
import { writeAtomic } from '../system/files.ts';
import { waitFor } from '../system/wait.ts';
import { preflight } from './preflight.ts';
import { withSessionLock } from './schedule.ts';

/**
 * A job's first step: the check before bedtime, then the wait for whoever is scheduling it to make it the session's
 * job. If they were killed before that, nobody has been told of the job and a second may be made, so it must not run.
 */
export async function admit(job: Job, env: Environment, stop: AbortSignal): Promise<void> {
  const { id, session } = job;
  const adopted = (): boolean => readNote(session.id, 'job')?.id === id;
  if (!existsSync(jobFile(id, 'checked'))) {
    await preflight(job, env).catch((error: unknown) => {
      // The scheduling command shows a refusal itself, unless it has stopped waiting for one.
      if (adopted()) oweOutcome(id);
      throw error;
    });
    writeAtomic(jobFile(id, 'checked'), '');
  }

  const interrupted = (): boolean => stop.aborted || hasEnded(id);
  await waitFor(() => adopted() || interrupted(), 5 * SECOND);
  if (!adopted() && interrupted()) return;
  // A slow command still holds the session's lock, and a dead one has lost it.
  if (!adopted() && !(await withSessionLock(session.id, async () => adopted()))) {
    const reason = 'The command that was scheduling it was cut short, so it will not run.';
    writeVerdict(id, { state: 'failed', at: Date.now(), reason });
  }
  oweOutcome(id);
}
