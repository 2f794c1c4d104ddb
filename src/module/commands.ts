import { SLASH_COMMANDS } from '../claude/config/command-list.ts';
import type { Claim, Command, Engine } from './engine.ts';
import { askAfresh } from './fuse.ts';
import { currentSession, runOnce } from './node-side.ts';
import { runningTurn, tell } from './screen.ts';

/**
 * Unlike a command in Markdown, a registered one runs within a turn and leaves Claude Code's own wait armed. A name is
 * refused once the plugin's Markdown has been read, so this must come before anything slow.
 */
export async function claimCommands($: Engine): Promise<Claim[]> {
  const claims: Promise<Claim | undefined>[] = [];
  for (const [name, { description, hint }] of Object.entries(SLASH_COMMANDS))
    claims.push($.command.register({ name, description, argumentHint: hint, immediate: true }).catch(() => undefined));
  return (await Promise.all(claims)).filter((claim) => claim !== undefined);
}

export async function answerCommand($: Engine, { command, args }: Command): Promise<object> {
  const { id, transcript } = await currentSession($);
  const text = await runOnce($, 'command', {
    hook_event_name: 'UserPromptExpansion',
    session_id: id,
    transcript_path: transcript,
    cwd: await $.session.cwd(),
    permission_mode: (await $.state.get({ plugin: 'engine', key: 'mode' })).value,
    command_name: command,
    command_args: args,
  });
  askAfresh();
  // overtime may have been removed since the session began, and then cannot say so itself.
  const reply = text || `/${command} did nothing. \`overtime-ctl doctor\` says why.`;
  if (!runningTurn()) return { text: reply, isTextDisplayOnly: true };
  // Within a turn, a returned text shows only at its end, and is sent to the model.
  tell($, reply);
  return {};
}
