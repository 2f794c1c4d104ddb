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

/** What the checks since the budget was armed are thought to have used. */
export function guessedChecks(sessionId: string): Tally {
  return parseIfValid(Start.entries.baseline, readText(sessionFile(sessionId, 'budget-estimated'))) ?? {};
}

/** Whether Claude Code is checking a goal while this hook runs. */
export function checksGoal({ hook_event_name: event, transcript_path: transcript }: HookInput): boolean {
  if (event !== 'Stop') return false;
  for (const { attachment } of rowsBackward(transcript, ['goal_status"'])) {
    if (attachment?.type === 'goal_status') return !attachment.met;
  }
  return false;
}

export function guessCheck({ session_id: id, transcript_path: transcript }: HookInput): void {
  const last = recentTotals(transcript).latest.at(-1);
  if (!last) return;
  const tally = guessedChecks(id);
  addTo(tally, ...last);
  writeAtomic(sessionFile(id, 'budget-estimated'), JSON.stringify(tally), { durable: false });
}
