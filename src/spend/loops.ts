import { existsSync, readFileSync, rmSync } from 'node:fs';
import type { HookInput } from '../claude/payloads.ts';
import { savedOutputIn } from '../claude/saved-output.ts';
import { appendLine, makePrivateDir, readText } from '../system/files.ts';
import { sessionDir } from '../system/folders.ts';
import { hashName } from '../system/hash.ts';

export const REPEATS = 5;
const LONGEST_CYCLE = 4;
const LINE_LENGTH = 12;

/** Notes an agent's step. If that completes a loop, returns the number of steps in its cycle. */
export function noteStep({ session_id, agent_id, tool_calls = [] }: HookInput): number | undefined {
  if (!tool_calls.length) return undefined;
  const calls = tool_calls.map((call) => JSON.stringify([call.tool_name, essence(call), resultOf(call.tool_response)]));
  const step = hashName(calls.sort().join());
  const path = `${stepsDir(session_id)}/${agent_id ? hashName(agent_id) : 'main'}`;
  const earlier = readText(path);
  if (earlier === undefined) makePrivateDir(stepsDir(session_id));
  appendLine(path, step, { durable: false });
  return cycleAtEnd(`${earlier?.slice(-REPEATS * LONGEST_CYCLE * LINE_LENGTH) ?? ''}${step}`.split('\n'));
}

export function forgetSteps(sessionId: string): void {
  if (existsSync(stepsDir(sessionId))) rmSync(stepsDir(sessionId), { recursive: true, force: true });
}

function cycleAtEnd(steps: string[]): number | undefined {
  for (let length = 1; length <= LONGEST_CYCLE && length * REPEATS <= steps.length; length++) {
    const tail = steps.slice(-length * REPEATS);
    if (tail.every((step, index) => step === tail[index % length])) return length;
  }
  return undefined;
}

/** A model that is stuck rewords the label of a command, which changes nothing. */
function essence({ tool_name, tool_input }: NonNullable<HookInput['tool_calls']>[number]): unknown {
  return tool_name === 'Bash' ? { ...(tool_input as object), description: undefined } : tool_input;
}

/** A long output is saved under a new name each time, and the result holds only that name and a preview. */
function resultOf(response: unknown): unknown {
  const path = savedOutputIn(response);
  if (!path || !existsSync(path)) return response;
  return process.getBuiltinModule('node:crypto').hash('sha1', readFileSync(path));
}

function stepsDir(sessionId: string): string {
  return `${sessionDir(sessionId)}/steps`;
}
