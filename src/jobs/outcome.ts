import { redact } from '../secrets/redact.ts';
import { capitalized, count, oneLine, someOf } from '../system/text.ts';
import { readRefusals } from './events.ts';
import { isReadOnly, type Run } from './job.ts';
import type { Entry } from './store.ts';
import type { FinalState } from './verdict.ts';

export type Remedy = { advice: string; command: string };

const REMEDIES: Partial<Record<FinalState, string>> = {
  blocked: 'Mend the cause, then run it again',
  halted: 'To let it go on, with its caps counted anew',
  missed: 'Run it now',
  failed: '`overtime-ctl doctor` looks for the cause. Then run it again',
};

/** How a job ended and what that rests on, as every report, notification and terminal words it. */
export function outcomeOf({ id, job, verdict }: Entry): string | undefined {
  if (verdict?.state !== 'done') return verdict?.reason;
  if (job && isReadOnly(job))
    return 'The agent says its plan is ready. Nothing was built, as the session is in plan mode.';
  const { run, terms } = job ?? {};
  const basis =
    terms?.verify && verifiedOf(run)
      ? `Done: \`${oneLine(redact(terms.verify), 200)}\` passed.`
      : 'The agent says it is done; not checked.';
  const refused = readRefusals(id).length;
  const refusals = refused > 0 ? ` It was refused ${count(refused, 'call')} on the way.` : '';
  return basis + leftUncommitted(run?.uncommitted ?? []) + changedTests(run?.changedTests ?? []) + refusals;
}

/** The state, for a place with no room for the outcome. A bare "done" has been verified. */
export function describeState({ state, job }: Entry): string {
  return state === 'done' && !verifiedOf(job?.run) ? 'done, unchecked' : state;
}

/** What the agent asked, if that is what has blocked the job. */
export function questionOf({ state, job }: Entry): string | undefined {
  return (state === 'blocked' && job?.run?.question) || undefined;
}

/** What the user can do about a job that ended short of done. */
export function remedyOf(entry: Entry): Remedy | undefined {
  const { id, verdict } = entry;
  if (questionOf(entry)) return { advice: 'Answer it', command: `overtime-ctl reply ${id} "your answer"` };
  // The new job keeps the reserve, and would halt at once.
  const reserved = verdict?.state === 'halted' && verdict.reason.includes('--reserve');
  const advice = reserved ? 'Once that window has reset, run it again' : verdict && REMEDIES[verdict.state];
  return advice ? { advice, command: `overtime-ctl start ${id}` } : undefined;
}

/** The outcome and the remedy, for a place that shows nothing else of the job. */
export function describeEnd(entry: Entry): string {
  // The outcomes of these two name the state themselves.
  const state = entry.state === 'done' || entry.state === 'cancelled' ? '' : `${capitalized(entry.state)}: `;
  const remedy = remedyOf(entry);
  return (
    state +
    oneLine(questionOf(entry) ?? outcomeOf(entry) ?? '', 600) +
    (remedy ? `\n${remedy.advice}: ${remedy.command}` : '')
  );
}

/** Whether the `verify` command passed when it last ran; null if it never did. */
export function verifiedOf(run: Run | undefined): boolean | null {
  return run?.verification ? run.verification.failure === undefined : null;
}

function leftUncommitted(paths: string[]): string {
  if (paths.length === 0) return '';
  return ` It left its work in ${count(paths.length, 'file')} uncommitted (${oneLine(someOf(paths, 3), 200)}).`;
}

function changedTests(paths: string[]): string {
  if (paths.length === 0) return '';
  return ` It changed or deleted ${count(paths.length, 'existing test file')}: ${oneLine(someOf(paths, 3), 200)}`;
}
