import type { HookInput } from '../claude/hooks/payloads.ts';
import type { Answer, Greeting, Total } from '../hooks/shared/module-protocol.ts';
import type { Engine, Next, StepResult, Stream, TurnStep } from './engine.ts';
import { ask, currentSession, forgetSteps, helperAnswersSteps } from './node-side.ts';
import { tell } from './screen.ts';

let stint = newStint();
/** The total at which the fuse was last found whole. Until it moves there is nothing new to ask. */
let cleared: number | undefined;
let refusals = 0;

/** For when another conversation is loaded. */
export function restartCount(): void {
  stint = newStint();
  askAfresh();
  forgetSteps();
}

/** For when the budget may have been changed. */
export function askAfresh(): void {
  cleared = undefined;
}

/** Answers in the model's place, so that no request is sent and the reason is the result of a `claude -p`. */
export async function* guardStep($: Engine, home: Greeting, step: TurnStep, next: (step: TurnStep) => Stream): Stream {
  if (step.index === 0) askAfresh();
  const halt = await haltNow($, home);
  if (!halt) return yield* next(step);
  const { turnId, index, agentId } = step;
  // Or a goal goes on to its next check.
  if (agentId === undefined) await $.turn.abort({ turnId });
  yield { kind: 'text', index: 0, text: halt };
  yield { kind: 'stop', stopReason: 'end_turn', usage: null };
  return { turnId, index, answer: halt, toolUses: [], stopReason: 'end_turn', usage: null };
}

/** A goal's checks, web searches, /compact and /btw are requests, but no steps. */
export async function guardRequest(
  $: Engine,
  home: Greeting,
  request: unknown,
  next: Next<'http.fetch'>,
): Promise<unknown> {
  const halt = next.origin.plugin === 'engine' ? await haltNow($, home) : undefined;
  if (!halt) return next(request);
  refusals++;
  return { deny: halt };
}

/** Does the work of the PostToolBatch and Stop hooks, which run within `next` and stand aside while the helper lives. */
export async function afterStep(
  $: Engine,
  home: Greeting,
  input: HookInput,
  next: Next<'classic.Stop'>,
): Promise<StepResult> {
  const standAside = helperAnswersSteps();
  if (!standAside && !(await hasBudget($, home, input.session_id))) return next(input);
  const before = refusals;
  const asked = askAboutStep($, input);
  if (!standAside) await asked;
  const [{ halt, advice }, result] = await Promise.all([asked, next(input)]);
  if (advice) return { ...result, additionalContext: [...(result.additionalContext ?? []), advice] };
  if (!halt || input.hook_event_name !== 'Stop') return result;
  // A refused check ends its goal without a word. One more step, which is refused too, says why.
  if (refusals > before) return { ...result, block: halt };
  tell($, halt);
  return result;
}

async function askAboutStep($: Engine, input: HookInput): Promise<Answer<'step'>> {
  const total = await totalNow($);
  const answer = await ask($, 'step', { input, total });
  cleared = answer && !answer.halt ? total?.usd : undefined;
  tell($, answer?.warning ?? answer?.error);
  return answer ?? {};
}

async function haltNow($: Engine, home: Greeting): Promise<string | undefined> {
  if (cleared !== undefined && cleared === (await totalNow($))?.usd) return undefined;
  if (!(await hasBudget($, home, await $.session.id()))) return undefined;
  const [session, total] = await Promise.all([currentSession($), totalNow($)]);
  const answer = await ask($, 'request', { session, total });
  cleared = answer && !answer.halt ? total?.usd : undefined;
  return answer?.halt;
}

function hasBudget($: Engine, { sessions, signs }: Greeting, sessionId: string): Promise<boolean> {
  return $.fs.exists(`${sessions}/${sessionId}/${signs.budget}`);
}

async function totalNow($: Engine): Promise<Total | undefined> {
  const { cost } = await $.session.usage();
  return cost && { stint, usd: cost.usd };
}

function newStint(): string {
  return Math.random().toString(36).slice(2);
}
