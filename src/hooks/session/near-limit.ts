import { signOfWorkLeft } from '../../limits/cut-short.ts';
import { markNearLimit } from '../../usage/near-limit.ts';
import { readWindows } from '../../usage/windows.ts';
import { afterStep } from '../shared/after-step.ts';
import { reportLimit } from '../shared/detach.ts';
import { respond } from '../shared/respond.ts';

// Takes the place of post-tool-batch while a window is nearly full, when a limit may end a turn without any error.
respond((input) => {
  const near = markNearLimit(input.session_id, readWindows(Date.now()));
  if (near && input.hook_event_name === 'Stop' && signOfWorkLeft(input)) reportLimit(input);
  return process.env.OVERTIME_STEP_ANSWERED ? undefined : afterStep(input);
});
