import { haltReason } from '../../budget/budget.ts';
import type { HookInput } from '../../claude/hooks/payloads.ts';
import { sessionOf } from '../../claude/sessions/session.ts';
import { readActivity } from '../../claude/transcript/activity.ts';
import { isScripted } from '../../claude/transcript/rows.ts';
import { unconfinedWarning } from '../../confine/wording.ts';
import { inspect } from '../../git/repository.ts';
import { activeLimit, worthATry } from '../../jobs/active-limit.ts';
import { announce } from '../../jobs/announce.ts';
import { fallsBack } from '../../jobs/decide/fallback.ts';
import { recordEvent } from '../../jobs/events.ts';
import type { Job, StruckLimit } from '../../jobs/job.ts';
import { inabilityOf } from '../../jobs/powers.ts';
import { liveJobOf } from '../../jobs/session-job.ts';
import { readNote, writeNote } from '../../jobs/session-notes.ts';
import { signOfWorkLeft } from '../../limits/cut-short.ts';
import { describeLimit, fullWindow, waitingHelps } from '../../limits/limit.ts';
import { limitInRecord } from '../../limits/structured.ts';
import { schedulerNamed } from '../../schedulers/choose.ts';
import { surveySettings } from '../../settings/load.ts';
import { IN_HOME, takeSnapshot } from '../../snapshots/take.ts';
import { formatMoment, MINUTE, SECOND } from '../../system/clock.ts';
import { messageOf } from '../../system/errors.ts';
import { waitFor } from '../../system/wait.ts';
import { addedFolderNotes, WITHOUT_SNAPSHOT } from '../../undo/cover.ts';
import { WARN_PERCENT } from '../../usage/estimate.ts';
import { readWindows } from '../../usage/windows.ts';
import { armJob, withSessionLock } from '../schedule/arm.ts';
import { draftJob } from '../schedule/draft-job.ts';

/** Claude Code tells the transcript and the status line of a limit a moment after it starts the hook. */
const REPORTING_LAG = 5 * SECOND;

/** After StopFailure, Stop or SessionEnd: if a limit or an outage has stopped the session, saves the work and sees to exactly one resume. */
export async function limitStruck(input: HookInput, attended: boolean): Promise<void> {
  const { session_id: id, cwd } = input;
  if (input.agent_id) {
    // Only its parent's own limit leads to a job.
    const limit = limitInRecord(input, Date.now());
    if (limit && limit.kind !== 'backoff') await takeSnapshot(cwd, `a subagent hit the ${describeLimit(limit)}`);
    return;
  }
  const began = Date.now();
  const unhandled = (): StruckLimit | undefined => {
    const limit = input.hook_event_name === 'Stop' ? limitAtTurnEnd(input, began) : limitAtFailure(input, attended);
    return limit && limit.at > (readNote(id, 'limit')?.at ?? 0) ? limit : undefined;
  };
  // A spend limit may yet turn out to hide a full window.
  const settled = (): boolean => ![undefined, 'spend'].includes(unhandled()?.kind);
  await waitFor(settled, input.hook_event_name === 'SessionEnd' ? 0 : REPORTING_LAG, 100);
  if (!unhandled()) return;

  await withSessionLock(id, async () => {
    const limit = unhandled();
    if (!limit) return;
    const saved = await takeSnapshot(cwd, `the session hit the ${describeLimit(limit)}`).then(
      (snapshot) => ({
        name: snapshot?.name,
        text: snapshot ? 'Your work is in a snapshot.' : `There is no snapshot, as ${IN_HOME}.`,
      }),
      (error: unknown) => ({ name: undefined, text: `The snapshot failed: ${messageOf(error)}` }),
    );
    const what =
      limit.kind === 'outage' ? 'An API outage stopped the session.' : `You hit the ${describeLimit(limit)}.`;
    try {
      const job = await plan(input, limit, attended);
      if (job) {
        recordEvent(job.id, { type: 'limit', ...limit }, limit.at);
        if (saved.name) recordEvent(job.id, { type: 'snapshot', name: saved.name });
        await announce(
          'scheduled',
          cwd,
          `${what} ${saved.text} ${await describeResume(job, Date.now())}\nCancel: overtime-ctl cancel ${job.id}`,
        );
      }
    } catch (error) {
      await announce('needs-you', cwd, `${what} ${messageOf(error)} ${saved.text}`);
    }
    writeNote(id, 'limit', { at: limit.at, resetsAt: limit.resetsAt });
  });
}

function limitAtFailure({ transcript_path: transcript }: HookInput, attended: boolean): StruckLimit | undefined {
  const now = Date.now();
  const activity = readActivity(transcript);
  const { failure } = activity;
  // A limit that a run has met was that job's to deal with, however it ended.
  if (!failure || (attended && isScripted(failure))) return undefined;
  const limit = activeLimit(activity, now);
  // A script sees an outage in its exit code, and has nothing at stake that a snapshot would save.
  if (!limit || (limit.kind === 'outage' && isScripted(failure))) return undefined;
  if ((limit.resetsAt ?? 0) <= now && now - limit.at >= 2 * MINUTE) return undefined;
  return waitingHelps(limit) ? limit : { ...limit, resetsAt: worthATry(failure, now) };
}

/** The window that ended a turn with work left, though without an error. */
function limitAtTurnEnd(input: HookInput, at: number): StruckLimit | undefined {
  const sign = signOfWorkLeft(input);
  const windows = readWindows(at);
  const near = sign === 'wrap-up' ? fullWindow(windows, WARN_PERCENT) : undefined;
  const limit = sign && (fullWindow(windows) ?? near);
  // Whoever works on past a full window is paying in credits, and ends each further turn by choice.
  const seen = readNote(input.session_id, 'limit')?.resetsAt === limit?.resetsAt;
  return limit && (sign === 'wrap-up' || !seen) ? { ...limit, at } : undefined;
}

/** Nobody reads a reply for an automatic job, so this names each protection that is not in force. */
async function describeResume(job: Job, now: number): Promise<string> {
  const resume = fallsBack(job, job.limit)
    ? `It goes on now with ${job.terms.fallbackModel}.`
    : `It resumes at ${formatMoment(job.dueAt, now)}.`;
  const uncovered = job.tree.noSnapshot && `The run cannot be undone. ${WITHOUT_SNAPSHOT}`;
  return [resume, uncovered, ...(await addedFolderNotes(job)), ...unconfinedWarning(job), inabilityOf(job)]
    .filter(Boolean)
    .join(' ');
}

/** The automatic job, if this limit calls for a new one. */
async function plan(input: HookInput, limit: StruckLimit, attended: boolean): Promise<Job | undefined> {
  const session = sessionOf(input);
  const live = liveJobOf(session.id);
  const { lastReply, failure } = readActivity(session.transcript);
  // An automatic job is drafted anew once the session has moved on, as its task and HEAD are then out of date.
  const outdated =
    live?.origin === 'automatic' &&
    !live.run &&
    ((lastReply?.at ?? 0) > (live.limit?.at ?? 0) ||
      (limit.kind !== 'outage' && live.limit?.resetsAt !== limit.resetsAt));
  if (live && !outdated) {
    await (await schedulerNamed(live.scheduler)).kick(live.id);
    return undefined;
  }
  const { auto } = surveySettings({ project: (await inspect(input.cwd))?.top ?? input.cwd }).settings;
  // Nobody attends a `claude --bg` session, but no script waits on it either, and Claude Code never continues it.
  const wanted = attended || (failure?.sessionKind === 'bg' && !isScripted(failure));
  if (!wanted || !auto || haltReason(session.id) || readNote(session.id, 'handover')) return undefined;
  if (!waitingHelps(limit)) throw new Error('Waiting will not lift it, so nothing is scheduled.');
  const draft = await draftJob(
    { session, origin: 'automatic', limit, live: { model: input.model, effort: input.effort?.level } },
    Date.now(),
  );
  return (await armJob(draft)).job;
}
