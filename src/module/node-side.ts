import type { Session } from '../claude/sessions/session.ts';
import type { Answer, Questions } from '../hooks/shared/module-protocol.ts';
import type { Engine } from './engine.ts';

/** In ticks, of about a second. */
const PATIENCE = 15;
const IDLE_LIFE = 120;

/** One Node process answers the frequent questions, in turn. Claude Code ends it when the module is unloaded. */
let helper: unknown;
let queue: Promise<unknown> = Promise.resolve();
let asking = false;
let ticks = 0;
let answersSteps = false;

/** Runs one of src/hooks/module/ to its end. Nothing comes of it where overtime has gone, or is not built yet. */
export async function runOnce($: Engine, hook: 'greet' | 'command', input: object = {}): Promise<string> {
  const init = { env: await $.process.hookEnv(), stdin: JSON.stringify(input), timeoutMs: 90_000 };
  return (await $.process.run(launch($, hook), init)).stdout;
}

/** Undefined if the helper failed. It is then gone, which brings the command hooks back. */
export function ask<Name extends keyof Questions>(
  $: Engine,
  name: Name,
  question: Questions[Name][0],
): Promise<Answer<Name> | undefined> {
  const answer = queue.then(() => exchange($, name, question));
  queue = answer;
  return answer as Promise<Answer<Name> | undefined>;
}

/** Once it has answered for one step, the command hooks stand aside for as long as it lives. */
export function helperAnswersSteps(): boolean {
  return answersSteps;
}

/** The SessionStart hook removes the helper's sign. */
export function forgetSteps(): void {
  answersSteps = false;
}

/** For each tick: ends a helper that hangs, or that has long been idle. */
export async function tendHelper($: Engine): Promise<void> {
  if (++ticks > (asking ? PATIENCE : IDLE_LIFE)) await endHelper($);
}

export async function currentSession($: Engine): Promise<Session> {
  const [id, { transcriptPath }] = await Promise.all([$.session.id(), $.session.info()]);
  return { id, transcript: transcriptPath };
}

async function exchange($: Engine, name: keyof Questions, question: object): Promise<unknown> {
  asking = true;
  ticks = 0;
  try {
    helper ??= (await $.process.open({ argv: launch($, 'helper'), env: await $.process.hookEnv() })).token;
    const token = helper;
    const text = `${JSON.stringify({ ask: name, ...question })}\n`;
    const [line] = await Promise.all([readLine($, token), $.process.send({ token, text })]);
    answersSteps ||= name === 'step';
    return JSON.parse(line);
  } catch {
    await endHelper($);
    return undefined;
  } finally {
    asking = false;
  }
}

async function readLine($: Engine, token: unknown): Promise<string> {
  let line = '';
  while (!line.endsWith('\n')) {
    const piece = await $.process.read({ token });
    if ('exit' in piece) throw new Error('The helper has ended.');
    if (piece.stream === 'stdout') line += piece.text;
  }
  return line;
}

async function endHelper($: Engine): Promise<void> {
  const token = helper;
  helper = undefined;
  answersSteps = false;
  if (token !== undefined) await $.process.close({ token }).catch(() => {});
}

function launch($: Engine, hook: string): string[] {
  return ['/bin/sh', '-c', `overtime_hook=module-${hook}; . "$0"`, `${$.plugin.root}/hook.sh`];
}
