import type { Doing, Greeting, Move } from '../hooks/shared/module-protocol.ts';
import type { Command, Engine, Next, Prompt } from './engine.ts';
import { ask, currentSession } from './node-side.ts';
import { runningTurn, tell } from './screen.ts';

// All that matters of a parked terminal is on disk, so a module that is restarted carries on where it was.

let status: string | undefined;
let moving = false;
/** The session that Claude Code would not leave, though it was idle. The command hooks see to that one. */
let stuckIn: string | undefined;

/** Parks, shows the run's progress or loads the conversation, whichever is due. */
export async function followRun($: Engine, home: Greeting): Promise<void> {
  if (moving) return;
  moving = true;
  try {
    const move = await nextMove($, home);
    if (move.status !== status) $.ui.status(move.status);
    status = move.status;
    if (move.do === 'interrupt') await $.turn.abort({ turnId: runningTurn() ?? '' });
    else if (move.do) await swap($, move.do);
  } finally {
    moving = false;
  }
}

/** Drops a prompt while the conversation is elsewhere. Claude Code puts it back in its box, with its pastes and images. */
export async function holdPrompt(
  $: Engine,
  home: Greeting,
  prompt: Prompt,
  next: Next<'prompt.submit'>,
): Promise<unknown> {
  const { hold } = prompt.origin.kind === 'composer' ? await nextMove($, home, prompt.text) : {};
  // Claude Code would garble a line break.
  return hold ? { drop: hold.replaceAll('\n', '  ') } : next(prompt);
}

/** `/goal TEXT` and `/plan TEXT` take effect before their prompt can be dropped, and Claude Code puts neither back. */
export async function holdCommand(
  $: Engine,
  home: Greeting,
  run: Command & Pick<Prompt, 'origin'>,
  next: Next<'command.run'>,
): Promise<unknown> {
  const text = `/${run.command} ${run.args}`;
  const { hold } = run.args && run.origin.kind === 'composer' ? await nextMove($, home, text) : {};
  if (!hold) return next(run);
  await $.prompt.fill({ text, mode: 'append' });
  return { text: hold, isTextDisplayOnly: true };
}

async function nextMove($: Engine, { sessions, signs }: Greeting, prompt?: string): Promise<Move> {
  const id = await $.session.id();
  const found = await Promise.all(signs.run.map((name) => $.fs.exists(`${sessions}/${id}/${name}`)));
  if (!found.includes(true)) stuckIn = undefined;
  if (!found.includes(true) || id === stuckIn) return {};
  return (await ask($, 'terminal', { session: await currentSession($), doing: await doingNow($), prompt })) ?? {};
}

async function swap($: Engine, move: 'park' | { load: string }): Promise<void> {
  const from = await currentSession($);
  const loaded = await $.session.load(move === 'park' ? { messages: [] } : { id: move.load }).catch(() => undefined);
  if (!loaded?.id && (await doingNow($)) === 'idle') stuckIn = from.id;
  const { news } = (await ask($, 'moved', { from, to: loaded?.id })) ?? {};
  tell($, news);
}

async function doingNow($: Engine): Promise<Doing> {
  const { status = 'idle', waitingFor } = (await $.session.info()).state ?? {};
  if (status !== 'waiting') return status;
  return waitingFor === 'dialog open' ? 'dialog' : 'permission';
}
