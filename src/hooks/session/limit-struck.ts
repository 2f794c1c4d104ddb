import { isAttended } from '../../claude/hooks/payloads.ts';
import { limitStruck } from '../../lifecycle/on-limit/limit-struck.ts';
import { respond } from '../shared/respond.ts';

// Not an event of Claude Code's: the StopFailure and SessionEnd hooks start this and leave it running.
respond(async (input) => {
  await limitStruck(input, isAttended());
  return undefined;
});
