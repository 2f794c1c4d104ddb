import { statSync } from 'node:fs';
import * as v from 'valibot';
import type { HookInput } from '../claude/hooks/payloads.ts';
import { rowsBackward } from '../claude/transcript/rows.ts';
import { recentTotals } from '../meter/recent.ts';
import { addTo, type Tally } from '../meter/tally.ts';
import { sessionFile } from '../state/paths.ts';
import { readText, writeAtomic } from '../system/files.ts';
import { parseIfValid } from '../system/json.ts';
import { Start } from './baseline.ts';

// At each stop, a goal is checked by a request that leaves no usage anywhere. It sends the same conversation to the
// same model as the last reply did, so it is taken to cost as much.

/** Whether a goal was open when the transcript had that size, so that only what follows has to be searched. */
const Look = v.object({ size: v.number(), open: v.boolean() });

/** What the checks since the budget was armed are thought to have used. */
export function guessedChecks(sessionId: string): Tally {
  return parseIfValid(Start.entries.baseline, readText(sessionFile(sessionId, 'budget-estimated'))) ?? {};
}

/** Whether Claude Code is checking a goal while this hook runs. */
export function checksGoal({
  hook_event_name: event,
  session_id: id,
  transcript_path: transcript,
}: HookInput): boolean {
  if (event !== 'Stop') return false;
  const file = sessionFile(id, 'goal.json');
  const size = statSync(transcript, { throwIfNoEntry: false })?.size ?? 0;
  const noted = parseIfValid(Look, readText(file));
  const last = noted && noted.size <= size ? noted : { size: 0, open: false };
  let { open } = last;
  for (const { attachment } of rowsBackward(transcript, ['goal_status"'], last.size)) {
    if (attachment?.type !== 'goal_status') continue;
    open = !attachment.met;
    break;
  }
  writeAtomic(file, JSON.stringify({ size, open }), { durable: false });
  return open;
}

export function guessCheck({ session_id: id, transcript_path: transcript }: HookInput): void {
  const last = recentTotals(transcript).latest.at(-1);
  if (!last) return;
  const tally = guessedChecks(id);
  addTo(tally, ...last);
  writeAtomic(sessionFile(id, 'budget-estimated'), JSON.stringify(tally), { durable: false });
}
