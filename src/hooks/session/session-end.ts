import { leaveBudget } from '../../budget/carry-over.ts';
import { claudePid } from '../../claude/command-line/own-process.ts';
import { readActivity, readBuiltInWait } from '../../claude/transcript/activity.ts';
import { pointAtScriptedTurns } from '../../claude/transcript/resume-point.ts';
import { beingParked } from '../../jobs/parked-terminal.ts';
import { liveJobOf } from '../../jobs/session-job.ts';
import { readNote, writeNote } from '../../jobs/session-notes.ts';
import { reportLimit } from '../shared/detach.ts';
import { respond } from '../shared/respond.ts';

// The second source of limits: unlike StopFailure, this hook is waited for when the terminal closes.
respond(async (input) => {
  const { session_id: id, transcript_path: transcript } = input;
  if (readNote(id, 'handover')) pointAtScriptedTurns({ id, transcript });
  if (input.reason === 'clear' && beingParked(claudePid(), Date.now())?.id === id) return undefined;
  const { failure } = readActivity(transcript);
  const builtInWait = readBuiltInWait(transcript);
  const job = liveJobOf(id);
  const cleared = input.reason === 'clear';
  if (cleared && (failure || job)) writeNote(id, 'cleared', { at: Date.now() });
  // What counts is the first exit after the wait was cancelled, not one after a later look at the session.
  if (!cleared && builtInWait && (readNote(id, 'exited')?.at ?? 0) < builtInWait.at)
    writeNote(id, 'exited', { at: Date.now() });
  if (failure && !cleared) reportLimit(input);
  if (job?.origin === 'automatic' && cleared) {
    const { schedulerNamed } = await import('../../schedulers/choose.ts');
    await (await schedulerNamed(job.scheduler)).kick(job.id);
  }
  leaveBudget({ id, transcript }, Date.now());
  return undefined;
});
