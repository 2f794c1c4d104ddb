import { isWakeUp, stop } from '../../claude/hooks/payloads.ts';
import { runHalt } from '../../run/halt.ts';
import { respond } from '../shared/respond.ts';
import { runningJob } from '../shared/running-job.ts';
import { onSubagentEnd } from '../shared/subagent-end.ts';

// UserPromptSubmit in a run, where every prompt after the first is a background task waking the agent.
respond((input) => {
  const halt = runHalt(runningJob().id);
  if (halt) return stop(halt);
  return isWakeUp(input.prompt) ? onSubagentEnd(input) : undefined;
});
