import * as v from 'valibot';
import { Limit } from '../limits/limit.ts';
import { redactRecord } from '../secrets/redact.ts';
import { jobFile } from '../state/paths.ts';
import { appendLine, readText } from '../system/files.ts';
import { parseIfValid } from '../system/json.ts';

const at = v.number();
const text = v.string();
const percent = v.optional(v.number());

/** All but the first two are Claude Code's: a rule, nobody there to approve, auto mode's check, or no answer from that. */
const Refuser = v.picklist(['guard', 'confinement', 'rule', 'approval', 'auto-mode', 'no-check']);
export type Refuser = v.InferOutput<typeof Refuser>;

const Refusal = v.object({
  type: v.literal('refusal'),
  at,
  tool: text,
  input: text,
  reason: text,
  by: v.optional(Refuser, 'guard'),
});
export type Refusal = v.InferOutput<typeof Refusal>;

const JobEvent = v.variant('type', [
  v.object({ type: v.literal('wait'), at, until: at, why: text }),
  v.object({ type: v.literal('watch'), at, why: text }),
  v.object({ type: v.literal('run'), at, attempt: v.number(), sessionId: text }),
  v.object({ type: v.literal('run-end'), at, why: text }),
  v.object({ type: v.literal('limit'), at, ...Limit.entries }),
  v.object({ type: v.literal('fallback'), at, model: text }),
  v.object({ type: v.literal('windows'), at, fiveHour: percent, sevenDay: percent }),
  v.object({ type: v.literal('snapshot'), at, name: text }),
  v.object({ type: v.literal('checkpoint'), at, sha: text, leftOut: v.array(text) }),
  Refusal,
  v.object({ type: v.literal('reply'), at, text }),
  v.object({ type: v.literal('verify'), at, command: text, failure: v.optional(text) }),
  v.object({ type: v.literal('killed'), at, command: text, unfinished: v.boolean() }),
  v.object({ type: v.literal('warning'), at, text }),
]);
export type JobEvent = v.InferOutput<typeof JobEvent>;

type Untimed<Event> = Event extends unknown ? Omit<Event, 'at'> : never;

export function recordEvent(id: string, event: Untimed<JobEvent>, at = Date.now()): void {
  appendLine(jobFile(id, 'events.jsonl'), JSON.stringify(redactRecord({ at, ...event })));
}

export function readEvents(id: string): JobEvent[] {
  const lines = readText(jobFile(id, 'events.jsonl'))?.split('\n') ?? [];
  return lines.flatMap((line) => parseIfValid(JobEvent, line) ?? []);
}

export function readRefusals(id: string): Refusal[] {
  return readEvents(id).filter((event) => event.type === 'refusal');
}
