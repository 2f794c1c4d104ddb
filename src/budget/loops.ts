import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import * as v from 'valibot';
import type { HookInput } from '../claude/hooks/payloads.ts';
import { savedOutputIn } from '../claude/hooks/tools.ts';
import { callStartedAt } from '../claude/transcript/call-start.ts';
import { sessionFile } from '../state/paths.ts';
import { MINUTE, SECOND } from '../system/clock.ts';
import { makePrivateDir, readText } from '../system/files.ts';
import { hashName } from '../system/hash.ts';
import { parseIfValid } from '../system/json.ts';

/** `length` is the steps in a round. `warned` is false when the loop is first seen, and true a round later. */
export type Loop = { length: number; rounds: number; polledFor?: number; warned: boolean };

type Call = NonNullable<HookInput['tool_calls']>[number];

const Step = v.object({ hash: v.string(), took: v.number(), waited: v.boolean() });
type Step = v.InferOutput<typeof Step>;

/** One agent's latest steps. `cycle` lasts while they go round; `sinceWarning` counts steps. */
const Trail = v.object({
  at: v.number(),
  steps: v.array(Step),
  cycle: v.optional(v.object({ took: v.number(), sinceWarning: v.optional(v.number()) })),
});
type Trail = v.InferOutput<typeof Trail>;

const ROUNDS_TO_WARNING = 4;
const LONGEST_CYCLE = 4;
const SHORTEST_WAIT = 2 * SECOND;
/** Claude Code lets no call run longer, so the rest of a longer step was a sleep or a pause between runs. */
const LONGEST_STEP = 10 * MINUTE;

/** Notes an agent's step, and returns the loop that it completes. Polling is one only after `patience` ms. */
export function noteStep(input: HookInput, patience: number, now: number): Loop | undefined {
  const { session_id, agent_id, tool_calls = [] } = input;
  if (!tool_calls.length) return undefined;
  const path = `${stepsDir(session_id)}/${agent_id ? hashName(agent_id) : 'main'}`;
  const before = parseIfValid(Trail, readText(path));
  if (!before) makePrivateDir(stepsDir(session_id));

  const calls = tool_calls.map((call) => JSON.stringify([call.tool_name, essence(call), resultOf(call.tool_response)]));
  const hash = hashName(calls.sort().join());
  const took = Math.min(Math.max(0, now - (before?.at ?? now)), LONGEST_STEP);
  const earlier = before?.steps.slice(1 - ROUNDS_TO_WARNING * LONGEST_CYCLE) ?? [];
  // Only a repeat is worth a look into the transcript.
  const waited = earlier.some((step) => step.hash === hash) && tool_calls.some((call) => waits(input, call, took, now));
  const steps = [...earlier, { hash, took, waited }];

  const { cycle, loop } = follow(steps, before?.cycle, patience);
  writeFileSync(path, JSON.stringify({ at: now, steps, cycle } satisfies Trail), { mode: 0o600 });
  return loop;
}

export function forgetSteps(sessionId: string): void {
  if (existsSync(stepsDir(sessionId))) rmSync(stepsDir(sessionId), { recursive: true, force: true });
}

function follow(steps: Step[], before: Trail['cycle'], patience: number): { cycle?: Trail['cycle']; loop?: Loop } {
  const length = cycleAtEnd(steps);
  if (!length) return {};
  const repeated = steps.slice(-length * ROUNDS_TO_WARNING);
  // The first of them began at an unrelated step.
  const took = repeated.slice(before ? -1 : 1).reduce((sum, step) => sum + step.took, before?.took ?? 0);
  const polledFor = repeated.slice(-2 * length).some((step) => step.waited) ? took : undefined;
  if (before?.sinceWarning !== undefined) {
    const sinceWarning = before.sinceWarning + 1;
    const loop = { length, rounds: ROUNDS_TO_WARNING + 1, polledFor, warned: true };
    return { cycle: { took, sinceWarning }, loop: sinceWarning >= length ? loop : undefined };
  }
  if (polledFor !== undefined && polledFor < patience) return { cycle: { took } };
  return { cycle: { took, sinceWarning: 0 }, loop: { length, rounds: ROUNDS_TO_WARNING, polledFor, warned: false } };
}

function cycleAtEnd(steps: Step[]): number | undefined {
  for (let length = 1; length <= LONGEST_CYCLE && length * ROUNDS_TO_WARNING <= steps.length; length++) {
    const tail = steps.slice(-length * ROUNDS_TO_WARNING);
    if (tail.every(({ hash }, index) => hash === tail[index % length]?.hash)) return length;
  }
  return undefined;
}

/** A call waits if it says so, however slow the model is beside it, or if it took most of its step's time. */
function waits(input: HookInput, { tool_name, tool_input, tool_use_id }: Call, stepTook: number, now: number): boolean {
  const command = tool_name === 'Bash' ? String((tool_input as { command?: unknown } | null)?.command) : '';
  if (stepTook >= SECOND && /\bsleep +[1-9]/.test(command)) return true;
  if (stepTook < SHORTEST_WAIT || !tool_use_id) return false;
  return now - (callStartedAt(input, tool_use_id) ?? now) >= Math.max(SHORTEST_WAIT, stepTook / 2);
}

/** A model that is stuck rewords the label of a command, which changes nothing. */
function essence({ tool_name, tool_input }: Call): unknown {
  return tool_name === 'Bash' ? { ...(tool_input as object), description: undefined } : tool_input;
}

/** A long output is saved under a new name each time, and the result holds only that name and a preview. */
function resultOf(response: unknown): unknown {
  const path = savedOutputIn(response);
  if (!path || !existsSync(path)) return response;
  return process.getBuiltinModule('node:crypto').hash('sha1', readFileSync(path));
}

function stepsDir(sessionId: string): string {
  return sessionFile(sessionId, 'steps');
}
