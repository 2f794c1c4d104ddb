import { readActivity } from '../claude/activity.ts';
import type { HookInput } from '../claude/payloads.ts';
import { isScripted } from '../claude/rows.ts';
import { sessionOf } from '../claude/session.ts';
import { recordEvent } from '../jobs/events.ts';
import type { Job, StruckLimit } from '../jobs/job.ts';
import { liveJobOf } from '../jobs/session-job.ts';
import { readNote, writeNote } from '../jobs/session-notes.ts';
import { describeLimit, waitingHelps } from '../limits/limit.ts';
import { limitInRecord } from '../limits/structured.ts';
import { schedulerNamed } from '../schedulers/choose.ts';
import { surveySettings } from '../settings/load.ts';
import { inspect } from '../snapshots/repository.ts';
import { takeSnapshot } from '../snapshots/take.ts';
import { haltReason } from '../spend/budget.ts';
import { formatMoment, MINUTE, SECOND } from '../system/clock.ts';
import { messageOf } from '../system/errors.ts';
import { waitFor } from '../system/wait.ts';
import { announce } from './announce.ts';
import { draftJob } from './draft-job.ts';
import { armJob, withSessionLock } from './schedule.ts';
import { standingLimit } from './standing-limit.ts';

/** Claude Code writes the limit to the transcript a moment after it starts the hook. */
const TRANSCRIPT_LAG = 5 * SECOND;

/** After StopFailure or SessionEnd: if a usage limit has struck, saves the work and sees to exactly one resume. */
export async function limitStruck(input: HookInput, attended: boolean): Promise<void> {
  const { session_id: id, transcript_path: transcript, cwd } = input;
  if (input.agent_id) {
    // Only its parent's own limit leads to a job.
    const limit = limitInRecord(input, Date.now());
    if (limit && limit.kind !== 'backoff') await takeSnapshot(cwd, `a subagent hit the ${describeLimit(limit)}`);
    return;
  }
  const unhandled = (): StruckLimit | undefined => {
    const now = Date.now();
    const activity = readActivity(transcript);
    // A limit that a run has met was that job's to deal with, however it ended.
    if (attended && activity.failure && isScripted(activity.failure)) return undefined;
    const limit = standingLimit(activity, now);
    const current = limit && ((limit.resetsAt ?? 0) > now || now - limit.at < 2 * MINUTE);
    return current && limit.at > (readNote(id, 'limit')?.at ?? 0) ? limit : undefined;
  };
  if (!(await waitFor(unhandled, input.hook_event_name === 'StopFailure' ? TRANSCRIPT_LAG : 0, 100))) return;

  await withSessionLock(id, async () => {
    const limit = unhandled();
    if (!limit) return;
    const saved = await takeSnapshot(cwd, `the session hit the ${describeLimit(limit)}`).then(
      (snapshot) => ({
        name: snapshot?.name,
        text: snapshot ? 'Your work is in a snapshot.' : 'There is no snapshot, as this is not a git repository.',
      }),
      (error: unknown) => ({ name: undefined, text: `The snapshot failed: ${messageOf(error)}` }),
    );
    try {
      const job = await plan(input, limit, attended);
      if (job) {
        recordEvent(job.id, { type: 'limit', ...limit }, limit.at);
        if (saved.name) recordEvent(job.id, { type: 'snapshot', name: saved.name });
        const when = `It resumes at ${formatMoment(job.dueAt, Date.now())}.`;
        await announce(
          'scheduled',
          cwd,
          `You hit the ${describeLimit(limit)}. ${when} ${saved.text}\nCancel: overtime-ctl cancel ${job.id}`,
        );
      }
    } catch (error) {
      await announce('needs-you', cwd, `You hit the ${describeLimit(limit)}. ${messageOf(error)} ${saved.text}`);
    }
    writeNote(id, 'limit', { at: limit.at });
  });
}

/** The automatic job, if this limit calls for a new one. */
async function plan(input: HookInput, limit: StruckLimit, attended: boolean): Promise<Job | undefined> {
  const session = sessionOf(input);
  const live = liveJobOf(session.id);
  const { lastReply } = readActivity(session.transcript);
  // An automatic job is drafted anew once the session has moved on, as its task and HEAD are then out of date.
  const outdated =
    live?.origin === 'automatic' &&
    !live.run &&
    ((lastReply?.at ?? 0) > (live.limit?.at ?? 0) || live.limit?.resetsAt !== limit.resetsAt);
  if (live && !outdated) {
    await (await schedulerNamed(live.scheduler)).kick(live.id);
    return undefined;
  }
  const { auto } = surveySettings({ project: (await inspect(input.cwd))?.top ?? input.cwd }).settings;
  if (!attended || !auto || haltReason(session.id) || readNote(session.id, 'handover')) return undefined;
  if (!waitingHelps(limit)) throw new Error('Waiting will not lift it, so nothing is scheduled.');
  const draft = await draftJob(
    { session, origin: 'automatic', live: { model: input.model, effort: input.effort?.level } },
    Date.now(),
  );
  return (await armJob(draft)).job;
}
