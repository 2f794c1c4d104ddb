import * as v from 'valibot';
import { subjectOf, withoutFrame } from '../claude/hooks/tools.ts';
import { blocksOf, type StreamEvent } from '../claude/stream/stream.ts';
import { textOf } from '../claude/transcript/rows.ts';
import { learnProject, learnText } from '../secrets/learn.ts';
import { redact } from '../secrets/redact.ts';
import { jobFile } from '../state/paths.ts';
import { appendLine } from '../system/files.ts';
import { parseIfValid } from '../system/json.ts';
import { clip } from '../system/text.ts';
import { rememberSecrets } from './blanking.ts';
import type { Job } from './job.ts';

const LogEntry = v.object({
  at: v.number(),
  type: v.picklist(['say', 'call', 'result', 'error', 'stderr']),
  subagent: v.optional(v.boolean()),
  tool: v.optional(v.string()),
  text: v.string(),
});
export type LogEntry = v.InferOutput<typeof LogEntry>;

/** The transcript has it all; the log is for reading. */
const LONGEST = { say: 8000, call: 2000, result: 1000, error: 2000, stderr: 2000 };

/** Logs what an event of the run says, having first learnt the secrets that the agent has just read or written. */
export function logEvent({ id, tree }: Job, event: StreamEvent): void {
  const entries = entriesIn(event);
  if (entries.some(({ type }) => type !== 'call')) learnProject(tree.top, 0);
  for (const { text } of entries) learnText(text);
  if (entries.length > 0) rememberSecrets(id);
  for (const entry of entries) writeLog(id, entry);
}

function entriesIn(event: StreamEvent): Omit<LogEntry, 'at'>[] {
  const subagent = event.parent_tool_use_id ? true : undefined;
  return blocksOf(event).flatMap((block): Omit<LogEntry, 'at'>[] => {
    if (block.type === 'tool_use') return [{ type: 'call', subagent, tool: block.name, text: subjectOf(block.input) }];
    if (block.type === 'tool_result')
      return [{ type: block.is_error ? 'error' : 'result', subagent, text: withoutFrame(textOf(block.content)) }];
    if (event.type !== 'assistant' || !block.text) return [];
    return [{ type: event.error ? 'error' : 'say', subagent, text: block.text }];
  });
}

export function writeLog(id: string, entry: Omit<LogEntry, 'at'>): void {
  const text = clip(redact(entry.text), LONGEST[entry.type]);
  appendLine(jobFile(id, 'run.jsonl'), JSON.stringify({ at: Date.now(), ...entry, text }));
}

export function parseLogEntry(line: string): LogEntry | undefined {
  return parseIfValid(LogEntry, line);
}
