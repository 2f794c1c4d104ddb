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
  /** NaN if the row has no time. */
  at: number;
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
const USAGE_START = '"usage":{';
const MOST_TOKENS = 2 ** 32 - 1;

const HEAD = /^\{"parentUuid":[^{[]*"message":\{(?=[^{[]*?"id":"([\w-]+)")(?=[^{[]*?"model":"([\w.-]+)")/;
const TAIL = /"usage":(\{[^{}]*(?:\{[^{}]*\}[^{}]*)*\})[^{}]*\}[^{}]*?"type":"assistant"[^{}]*?"timestamp":"([^"]+)"/y;

export function parseUsageRow(line: string): UsageRow | undefined {
  // After a crash, the next row is glued to the torn one.
  const row = parse<Row>(line) ?? parse<Row>(line.slice(line.lastIndexOf(ROW_START)));
  if (row?.type === 'assistant') {
    const { id, model, usage } = row.message ?? {};
    return usageRow(id ?? row.requestId ?? row.uuid, model, usage, row.timestamp);
  }
  if (row?.attachment?.type !== 'model_call') return undefined;
  const { sent, came } = row.attachment;
  return usageRow(came?.requestId ?? row.uuid, sent?.model, came?.usage, row.timestamp);
}

/** As `parseUsageRow`, for bulk: a reply in Claude Code's usual layout is read without decoding its content. */
export function skimUsageRow(line: string): UsageRow | undefined {
  const head = HEAD.exec(line);
  const start = head ? line.indexOf(USAGE_START) : -1;
  if (!head || start < 0 || line.includes(USAGE_START, start + 1) || line.includes('parentUuid":', 3)) {
    return parseUsageRow(line);
  }
  TAIL.lastIndex = start;
  const tail = line.length - start < 4096 && line.endsWith('}') ? TAIL.exec(line) : null;
  const usage = tail?.[1] ? parse<Usage>(tail[1]) : undefined;
  return usage ? usageRow(head[1], head[2], usage, tail?.[2]) : parseUsageRow(line);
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
    at: typeof time === 'string' ? Date.parse(time) : Number.NaN,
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

function parse<T>(text: string): T | undefined {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
