import { limitStruck } from '../actions/limit-struck.ts';
import { isAttended } from '../claude/payloads.ts';
import { respond } from './shared/respond.ts';

// Not an event of Claude Code's: the StopFailure and SessionEnd hooks start this and leave it running.
respond(async (input) => {
  await limitStruck(input, isAttended());
  return undefined;
});
