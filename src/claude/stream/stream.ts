import * as v from 'valibot';
import { parseIfValid } from '../../system/json.ts';
import { flag, lenient, text } from '../../system/lenient.ts';
import { Block } from '../transcript/rows.ts';

const Window = lenient(v.object({ utilization: v.number(), resetsAt: v.number() }));

/** One line of `--output-format stream-json`. Other fields are kept, for the limit detector. */
const StreamEvent = v.looseObject({
  type: v.string(),
  subtype: text,
  session_id: text,
  parent_tool_use_id: text,
  message: lenient(v.looseObject({ model: text, content: lenient(v.union([v.string(), v.array(Block)])) })),
  error: text,
  hook_event: text,
  stderr: text,
  apiKeySource: text,
  tasks: lenient(v.array(v.object({ task_id: text, task_type: text }))),
  task_id: text,
  task_type: text,
  description: text,
  is_backgrounded: flag,
  rate_limit_info: lenient(
    v.looseObject({
      resetsAt: lenient(v.number()),
      isUsingOverage: flag,
      unifiedWindows: lenient(v.object({ five_hour: Window, seven_day: Window })),
    }),
  ),
  result: text,
  is_error: flag,
  errors: lenient(v.array(v.string())),
  api_error_status: lenient(v.number()),
  terminal_reason: text,
  stop_reason: text,
  permissionMode: text,
  tool_use_id: text,
  decision_reason: text,
  decision_reason_type: text,
  model_usage_since_last_result: lenient(v.record(v.string(), v.object({ costUSD: v.number() }))),
  permission_denials: lenient(v.array(v.object({ tool_use_id: text, auto_mode_unchecked: text }))),
});
export type StreamEvent = v.InferOutput<typeof StreamEvent>;

export function parseEvent(line: string): StreamEvent | undefined {
  return parseIfValid(StreamEvent, line);
}

export function blocksOf({ message }: StreamEvent): Block[] {
  return typeof message?.content === 'string' ? [{ type: 'text', text: message.content }] : (message?.content ?? []);
}

/** A prompt as `--input-format stream-json` wants it. */
export function promptLine(prompt: string): string {
  return `${JSON.stringify({ type: 'user', message: { role: 'user', content: prompt } })}\n`;
}
