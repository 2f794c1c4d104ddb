import { budgetCommand } from '../../budget/commands.ts';
import type { HookInput } from '../../claude/hooks/payloads.ts';
import { openSessions } from '../../claude/sessions/registry.ts';
import type { Session } from '../../claude/sessions/session.ts';
import { builtInWaitOf } from '../../jobs/built-in-wait.ts';
import { liveJobOf, wrapperWaits } from '../../jobs/session-job.ts';
import { writeNote } from '../../jobs/session-notes.ts';
import { formatMoment } from '../../system/clock.ts';
import { messageOf } from '../../system/errors.ts';
import { printable } from '../../system/text.ts';

/** The module `reloads` a run's work into its terminal. A command in Markdown `cancelsWait`, whoever answers it. */
type Route = { reloads: boolean; cancelsWait: boolean };

/** The reply to one of our slash commands, or why it failed. */
export async function answerCommand(name: string, input: HookInput, session: Session, route: Route): Promise<string> {
  const { id } = session;
  const cancelled = route.cancelsWait && builtInWaitOf(session, openSessions())?.state === 'armed';
  if (cancelled) writeNote(id, 'command', { at: Date.now() });
  const reply = await answer(name, input, session, route).catch(messageOf);
  return printable(
    cancelled ? `${reply}\nAny command cancels Claude Code's own automatic continue. ${whoResumes(id)}` : reply,
  );
}

async function answer(name: string, input: HookInput, session: Session, { reloads }: Route): Promise<string> {
  if (name !== 'overtime') return budgetCommand(name, input.command_args ?? '', session);
  const { overtimeCommand } = await import('./overtime-command.ts');
  return overtimeCommand(input, session, reloads);
}

function whoResumes(sessionId: string): string {
  const job = liveJobOf(sessionId);
  if (job?.origin !== 'asked' && wrapperWaits(sessionId)) return 'The wrapper will resume the session instead.';
  if (job) return `overtime will resume the session instead, at ${formatMoment(job.dueAt, Date.now())}.`;
  return 'Nothing will resume this session now; /overtime schedules it.';
}
