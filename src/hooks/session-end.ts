import { readActivity } from '../claude/activity.ts';
import { pointAtScriptedTurns } from '../claude/leaf.ts';
import { liveJobOf } from '../jobs/session-job.ts';
import { readNote, writeNote } from '../jobs/session-notes.ts';
import { reportLimit } from './shared/detach.ts';
import { respond } from './shared/respond.ts';

// The second source of limits: unlike StopFailure, this hook is waited for when the terminal closes.
respond(async (input) => {
  const { session_id: id, transcript_path: transcript } = input;
  if (readNote(id, 'handover')) pointAtScriptedTurns({ id, transcript });
  const stuck = readActivity(transcript).failure !== undefined;
  const job = liveJobOf(id);
  const cleared = input.reason === 'clear';
  if (stuck || job) writeNote(id, cleared ? 'cleared' : 'exited', { at: Date.now() });
  if (stuck && !cleared) reportLimit(input);
  if (job?.origin === 'automatic' && cleared) {
    const { schedulerNamed } = await import('../schedulers/choose.ts');
    await (await schedulerNamed(job.scheduler)).kick(job.id);
  }
  return undefined;
});
