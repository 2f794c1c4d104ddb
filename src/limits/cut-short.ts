import type { HookInput } from '../claude/hooks/payloads.ts';
import { openTasks } from '../claude/sessions/tasks.ts';
import { beginsTurn, rowsBackward } from '../claude/transcript/rows.ts';

/** Only the end of a turn is read, however long it was. The note comes a few steps before it. */
const LAST_STEPS = 40;

/**
 * What shows that a turn which has just ended left work undone: Claude Code's note to the model to wrap up, or open
 * items on the task list. A full window alone shows nothing, and a turn that ends in a question waits for the user.
 */
export function signOfWorkLeft(input: HookInput): 'wrap-up' | 'open tasks' | undefined {
  let steps = 0;
  for (const row of rowsBackward(input.transcript_path, ['type":"user"', 'usageLimitNote"'])) {
    if (row.usageLimitNote === 'wrap_up') return 'wrap-up';
    if (row.usageLimitNote || beginsTurn(row) || ++steps > LAST_STEPS) break;
  }
  const asks = /\?\W{0,4}$/.test(input.last_assistant_message?.slice(-10) ?? '');
  return !asks && openTasks(input.session_id).length > 0 ? 'open tasks' : undefined;
}
