import { respond } from './shared/respond.ts';
import { onSubagentEnd } from './shared/subagent-end.ts';

// PostToolUse and PostToolUseFailure, for the Agent tool only.
respond(onSubagentEnd);
