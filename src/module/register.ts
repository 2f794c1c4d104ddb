import { PLUGIN_NAME, SLASH_COMMANDS } from '../claude/config/command-list.ts';
import { type Greeting, PROTOCOL } from '../hooks/shared/module-protocol.ts';
import { answerCommand, claimCommands } from './commands.ts';
import type { Engine, On } from './engine.ts';
import { afterStep, guardRequest, guardStep, restartCount } from './fuse.ts';
import { runOnce, tendHelper } from './node-side.ts';
import { noteTurn } from './screen.ts';
import { followRun, holdCommand, holdPrompt } from './terminal.ts';

// Claude Code reads a module's source before it runs it, and takes `$` only into a function declaration.

const TICK = 1000;
const TICKS_PER_SIGN_OF_LIFE = 15;

let ticks = 0;

/** Hooks nothing else until the Node side has agreed, so a module that is switched off is not in the way. */
export function register(on: On): void {
  on('session.start', async ($, start, next) => {
    // A run's guards are command hooks, which nothing can unload.
    if (await $.env.get('OVERTIME_JOB')) return next(start);
    const claims = await claimCommands($);
    const home = await greet($).catch(() => undefined);
    for (const claim of claims) if (!home?.commands.includes(claim.command)) await claim.dispose();
    if (!home) return next(start);
    const claimed = claims.map(({ command }) => command).filter((name) => home.commands.includes(name));
    const { isInteractive } = start;

    on('command.run', { command: [...claimed, ...Object.keys(SLASH_COMMANDS).map(inMarkdown)] }, ($, command) =>
      answerCommand($, command),
    );
    // The commands in Markdown, which serve when the module is off, would be listed beside ours.
    on('command.describe', async (_$, listing, next) => {
      const shown = await next(listing);
      return claimed.map(inMarkdown).includes(listing.command) ? { ...shown, isHidden: true } : shown;
    });

    on('turn.step', async function* ($, step, next) {
      return yield* guardStep($, home, step, next);
    });
    on('http.fetch', ($, request, next) => guardRequest($, home, request, next));
    on('classic.PostToolBatch', ($, input, next) => afterStep($, home, input, next));
    on('classic.Stop', ($, input, next) => afterStep($, home, input, next));
    on('session.end', (_$, end, next) => {
      restartCount();
      return next(end);
    });

    if (isInteractive) {
      on('prompt.submit', ($, prompt, next) => holdPrompt($, home, prompt, next));
      on('command.run', { command: ['goal', 'plan'] }, ($, run, next) => holdCommand($, home, run, next));
      on('turn.start', (_$, turn, next) => {
        if (turn.agentId === undefined) noteTurn(turn.turnId);
        return next(turn);
      });
      on('turn.complete', (_$, turn, next) => {
        if (turn.agentId === undefined) noteTurn(undefined);
        return next(turn);
      });
    }

    $.clock.every(TICK, () => tick($, home, isInteractive).catch((error) => $.ui.log(String(error), { to: 'debug' })));
    return next(start);
  });
}

async function greet($: Engine): Promise<Greeting | undefined> {
  const text = await runOnce($, 'greet', { protocol: PROTOCOL });
  return text ? JSON.parse(text) : undefined;
}

function inMarkdown(name: string): string {
  return `${PLUGIN_NAME}:${name}`;
}

async function tick($: Engine, home: Greeting, isInteractive: boolean): Promise<void> {
  await tendHelper($);
  if (++ticks % TICKS_PER_SIGN_OF_LIFE === 0) await $.fs.write(home.alive, '');
  if (isInteractive) await followRun($, home);
}
