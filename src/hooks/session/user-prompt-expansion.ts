import { budgetCommand } from '../../budget/commands.ts';
import { ourCommand } from '../../claude/config/slash-commands.ts';
import { type HookInput, stop } from '../../claude/hooks/payloads.ts';
import { openSessions } from '../../claude/sessions/registry.ts';
import { sessionOf } from '../../claude/sessions/session.ts';
import { builtInWaitOf } from '../../jobs/built-in-wait.ts';
import { liveJobOf, wrapperWaits } from '../../jobs/session-job.ts';
import { writeNote } from '../../jobs/session-notes.ts';
import { formatMoment } from '../../system/clock.ts';
import { messageOf } from '../../system/errors.ts';
import { printable } from '../../system/text.ts';
import { respond } from '../shared/respond.ts';

// Answers our slash commands without a request to the model, so they cost nothing and work while limited.
respond(async (input) => {
  const name = ourCommand(input.command_name ?? '', input.command_source);
  if (!name) return undefined;
  const { session_id: id } = input;
  const builtInWasArmed = builtInWaitOf(sessionOf(input), openSessions())?.state === 'armed';
  if (builtInWasArmed) writeNote(id, 'command', { at: Date.now() });
  const reply = await answer(name, input).catch(messageOf);
  return stop(
    printable(
      builtInWasArmed ? `${reply}\nAny command cancels Claude Code's own automatic continue. ${whoResumes(id)}` : reply,
    ),
  );
}, stop);

async function answer(name: string, input: HookInput): Promise<string> {
  const session = sessionOf(input);
  if (name !== 'overtime') return budgetCommand(name, input.command_args ?? '', session);
  const { overtimeCommand } = await import('../slash/overtime-command.ts');
  return overtimeCommand(input, session);
}

function whoResumes(sessionId: string): string {
  const job = liveJobOf(sessionId);
  if (job?.origin !== 'asked' && wrapperWaits(sessionId)) return 'The wrapper will resume the session instead.';
  if (job) return `overtime will resume the session instead, at ${formatMoment(job.dueAt, Date.now())}.`;
  return 'Nothing will resume this session now; /overtime schedules it.';
}
