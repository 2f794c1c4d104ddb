import { readSignOff } from '../../run/briefing/prompt.ts';
import { respond } from '../shared/respond.ts';
import { stopAtCap } from '../shared/run-caps.ts';
import { runningJob } from '../shared/running-job.ts';

// Stop in a run. A goal's turns without tools pass through no other hook, even if each says that the task is done.
respond((input) => {
  const done = readSignOff(input.last_assistant_message ?? '').signOff?.says === 'done';
  return done && !input.stop_hook_active ? undefined : stopAtCap(runningJob(), input);
});
