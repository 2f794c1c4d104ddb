import { ourCommand } from '../../claude/config/slash-commands.ts';
import { stop } from '../../claude/hooks/payloads.ts';
import { sessionOf } from '../../claude/sessions/session.ts';
import { respond } from '../shared/respond.ts';
import { answerCommand } from '../slash/answer.ts';

// Answers our slash commands without a request to the model, so they cost nothing and work while limited.
respond(async (input) => {
  const name = ourCommand(input.command_name ?? '', input.command_source);
  if (!name) return undefined;
  return stop(await answerCommand(name, input, sessionOf(input), { reloads: false, cancelsWait: true }));
}, stop);
