import * as v from 'valibot';
import { parseIfValid } from '../../system/json.ts';
import { flag, lenient, text } from '../../system/lenient.ts';
import { linesBackward } from '../../system/lines.ts';

export const Block = v.object({
  type: v.string(),
  id: text,
  tool_use_id: text,
  text,
  name: text,
  input: lenient(v.record(v.string(), v.unknown())),
  content: v.optional(v.unknown()),
  is_error: flag,
});
export type Block = v.InferOutput<typeof Block>;

/** One line of a transcript. Other fields are kept, for the limit detector. */
const Row = v.looseObject({
  type: v.string(),
  subtype: text,
  timestamp: text,
  parentUuid: text,
  cwd: text,
  gitBranch: text,
  entrypoint: text,
  sessionKind: text,
  error: text,
  isMeta: flag,
  isSidechain: flag,
  isCompactSummary: flag,
  isApiErrorMessage: flag,
  origin: lenient(v.object({ kind: v.string() })),
  content: text,
  message: lenient(
    v.looseObject({
      model: text,
      usage: lenient(v.record(v.string(), v.unknown())),
      content: lenient(v.union([v.string(), v.array(Block)])),
    }),
  ),
  permissionMode: text,
  perTurnEffort: text,
  credential: text,
  provider: text,
  attachment: lenient(
    v.object({
      type: v.string(),
      met: flag,
      condition: text,
      planFilePath: text,
      identity: lenient(v.object({ modelId: v.string() })),
      snapshot: lenient(v.object({ additionalWorkingDirectories: v.array(v.string()) })),
    }),
  ),
});
export type Row = v.InferOutput<typeof Row>;

/** What an editor or an app puts beside the user's words. */
const CONTEXT_TAGS = /^<(ide_\w+|system-reminder|browser_instruction)>.*?<\/\1>/gms;

/** The main conversation's rows that contain one of `needles`, newest first. Torn lines are passed over. */
export function* rowsBackward(transcript: string, needles: string[], from = 0): Generator<Row> {
  for (const line of linesBackward(transcript, needles, from)) {
    const row = parseRow(line);
    if (row && !row.isSidechain) yield row;
  }
}

export function parseRow(line: string): Row | undefined {
  return parseIfValid(Row, line);
}

export function timeOf(row: Row): number {
  return Date.parse(row.timestamp ?? '') || 0;
}

/** A reply from a model, as opposed to an error or filler that Claude Code wrote in its place. */
export function isReply(row: Row): boolean {
  return row.type === 'assistant' && !row.isApiErrorMessage && row.message?.model !== '<synthetic>';
}

/** Whether an API error, by the name that hooks and transcripts give it, is the server's or the network's. */
export function isOutage(error: string | undefined): boolean {
  return error === 'server_error' || error === 'overloaded';
}

/** Whether the row comes from `claude -p` or the SDK. */
export function isScripted(row: Row): boolean {
  return row.entrypoint?.startsWith('sdk') ?? false;
}

/** Whether the row is a prompt of any origin, as opposed to a tool's result or a note that Claude Code adds. */
export function beginsTurn(row: Row): boolean {
  return row.type === 'user' && !row.isMeta && !row.isCompactSummary && textOf(row.message?.content) !== '';
}

/** What a person or a script asked for in this row; undefined for tool results, wake-ups and local commands. */
export function requestIn(row: Row): string | undefined {
  if (!beginsTurn(row) || (row.origin && row.origin.kind !== 'human')) return undefined;
  const request = textOf(row.message?.content).replace(CONTEXT_TAGS, '').trim();
  const command = /^<command-(?:name|message)>/.test(request) && /<command-name>([^<]*)<\/command-name>/.exec(request);
  // A command that is a prompt for the model has its message first; one that Claude Code answers itself, its name.
  if (command && (row.origin || command[1] === '/goal' || request.startsWith('<command-message>')))
    return `${command[1]} ${/<command-args>(.*)<\/command-args>/s.exec(request)?.[1] ?? ''}`.trim();
  return /^(<(command|local-command|bash|task)-|\[Request interrupted|$)/.test(request) ? undefined : request;
}

export function textOf(content: unknown): string {
  if (typeof content === 'string') return content;
  if (!Array.isArray(content)) return '';
  return content.flatMap((block: Partial<Block> | null) => (block?.type === 'text' ? [block.text] : [])).join('\n');
}
