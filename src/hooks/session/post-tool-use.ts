import { writeNote } from '../../jobs/session-notes.ts';
import { respond } from '../shared/respond.ts';
import { onSubagentEnd } from '../shared/subagent-end.ts';

// PostToolUse and PostToolUseFailure, only for the tools that run a subagent or change the permission mode.
respond((input) => {
  if (!input.tool_name?.endsWith('PlanMode')) return onSubagentEnd(input);
  if (input.permission_mode && !input.agent_id)
    writeNote(input.session_id, 'mode', { name: input.permission_mode, at: Date.now() });
  return undefined;
});
