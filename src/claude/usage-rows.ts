import { tryJson } from '../system/json.ts';

/** `cacheWriteHour` is the part of `cacheWrite` that is kept for an hour. */
export type Counts = [
  input: number,
  output: number,
  cacheRead: number,
  cacheWrite: number,
  cacheWriteHour: number,
  searches: number,
];

/** What a transcript row says of a model call. One call may have several rows, and early ones may count too little. */
export type UsageRow = {
  id: string;
  /** A compaction names its model in one row and its usage in a later one. */
  model?: string;
  used?: { counts: Counts; fast: boolean; usOnly: boolean };
  /** ISO. */
  time?: string;
};

type Usage = Record<string, unknown> & {
  cache_creation?: Record<string, unknown>;
  server_tool_use?: Record<string, unknown>;
};

type Row = {
  type?: unknown;
  uuid?: unknown;
  requestId?: unknown;
  timestamp?: unknown;
  message?: { id?: unknown; model?: unknown; usage?: Usage };
  attachment?: { type?: unknown; sent?: { model?: unknown }; came?: { requestId?: unknown; usage?: Usage } };
};

/** Every row of interest holds this. Quoted text never does, as its quotes are escaped. */
export const USAGE_MARK = '_tokens"';

const ROW_START = '{"parentUuid":';
const BEFORE_MARK = '"usage":{"input'.length;
/** A reply's usage lies within this many bytes of its end. */
export const LONGEST_TAIL = 4096;
const MOST_TOKENS = 2 ** 32 - 1;

export const USER_ROW = /^\{"parentUuid":[^{[]*"type":"user"/;
const HEAD = /^\{"parentUuid":[^{[]*"message":\{(?=[^{[]*?"id":"([\w-]+)")(?=[^{[]*?"model":"([\w.-]+)")/;
/** From a usage object to the end of the row. Its count of braces proves that this is the message's own usage. */
const TAIL =
  /"usage":(\{(?=.*?"output_tokens":(\d+))[^{}]*(?:\{[^{}]*\}[^{}]*)*\})[^{}]*\}[^{}]*?"type":"assistant"[^{}]*?"timestamp":"([^"]+)"[^{}]*\}$/y;

export function parseUsageRow(line: string): UsageRow | undefined {
  // After a crash, the next row is glued to the torn one.
  const row = (tryJson(line) ?? tryJson(line.slice(line.lastIndexOf(ROW_START)))) as Row | undefined;
  if (row?.type === 'assistant') {
    const { id, model, usage } = row.message ?? {};
    return usageRow(id ?? row.requestId ?? row.uuid, model, usage, row.timestamp);
  }
  if (row?.attachment?.type !== 'model_call') return undefined;
  const { sent, came } = row.attachment;
  return usageRow(came?.requestId ?? row.uuid, sent?.model, came?.usage, row.timestamp);
}

/**
 * `parseUsageRow` for many lines. A reply in Claude Code's usual layout is read without parsing its content, and a
 * row that the next one supersedes is left out.
 */
export function skimUsageRows(lines: string[], visit: (row: UsageRow) => void): void {
  let next = skim(lines[0]);
  for (let index = 0; index < lines.length; index++) {
    const parts = next;
    next = skim(lines[index + 1]);
    if (parts && next && parts.id === next.id && parts.output <= next.output) continue;
    const usage = parts && (tryJson(parts.usage) as Usage | undefined);
    const row = usage ? usageRow(parts.id, parts.model, usage, parts.time) : parseUsageRow(lines[index] ?? '');
    if (row) visit(row);
  }
}

type Parts = { id?: string; model?: string; usage: string; output: number; time?: string };

function skim(line = ''): Parts | undefined {
  const head = HEAD.exec(line);
  const start = head ? line.indexOf(USAGE_MARK) - BEFORE_MARK : -1;
  if (!head || start < 0 || line.length - start > LONGEST_TAIL) return undefined;
  TAIL.lastIndex = start;
  const tail = TAIL.exec(line);
  // A second parentUuid means that two rows are glued together.
  if (!tail?.[1] || line.includes('Uuid":', ROW_START.length)) return undefined;
  return { id: head[1], model: head[2], usage: tail[1], output: Number(tail[2]), time: tail[3] };
}

function usageRow(id: unknown, model: unknown, usage: Usage | undefined, time: unknown): UsageRow | undefined {
  // Claude Code writes its own error messages as replies of this model.
  if (typeof id !== 'string' || model === '<synthetic>') return undefined;
  return {
    id,
    model: typeof model === 'string' ? model : undefined,
    used: usage
      ? { counts: countsOf(usage), fast: usage.speed === 'fast', usOnly: usage.inference_geo === 'us' }
      : undefined,
    time: typeof time === 'string' ? time : undefined,
  };
}

function countsOf(usage: Usage): Counts {
  const hour = whole(usage.cache_creation?.ephemeral_1h_input_tokens);
  const parts = whole(hour + whole(usage.cache_creation?.ephemeral_5m_input_tokens));
  return [
    whole(usage.input_tokens),
    whole(usage.output_tokens),
    whole(usage.cache_read_input_tokens),
    Math.max(whole(usage.cache_creation_input_tokens), parts),
    hour,
    whole(usage.server_tool_use?.web_search_requests),
  ];
}

function whole(value: unknown): number {
  return typeof value === 'number' && value > 0 ? Math.min(Math.floor(value), MOST_TOKENS) : 0;
}
