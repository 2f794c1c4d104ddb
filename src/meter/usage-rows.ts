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
  /** A gateway may give every reply one id, so replies go by their requests too. */
  request?: string;
  /** A compaction names its model in one row and its usage in a later one. */
  model?: string;
  used?: { counts: Counts; fast: boolean; usOnly: boolean };
  /** ISO. */
  time?: string;
  /** Calls that the server made to an advisor within this one. They are no part of `used`. */
  advisors?: UsageRow[];
  /** In the row that Claude Code writes as it exits, which is of no one call: its own total for the session. */
  totalUsd?: number;
};

type Usage = Record<string, unknown> & {
  cache_creation?: Record<string, unknown>;
  server_tool_use?: Record<string, unknown>;
  iterations?: unknown;
};

type Row = {
  type?: unknown;
  uuid?: unknown;
  requestId?: unknown;
  /** Claude Code's own name for the request, which no gateway can drop or repeat. */
  requestRef?: unknown;
  timestamp?: unknown;
  totalCostUSD?: unknown;
  message?: { id?: unknown; model?: unknown; usage?: Usage };
  attachment?: { type?: unknown; sent?: { model?: unknown }; came?: { requestId?: unknown; usage?: Usage } };
};

/**
 * The end of `_tokens"` and `Tokens"`. Every row of interest holds it, and few others do, as the quotes in a text are
 * escaped. V8 is quickest to find a short needle whose first letter is rare.
 */
export const USAGE_MARK = 'kens"';
export const ROW_START = '{"parentUuid":';
export const ADVISOR = 'advisor_message';
const MOST_TOKENS = 2 ** 32 - 1;

export function parseUsageRow(line: string): UsageRow | undefined {
  // Each request leaves a row with `max_tokens`, which is not worth parsing.
  if (line.startsWith('{"type":"api-request') && !line.includes(ROW_START)) return undefined;
  // After a crash, the next row is glued to the torn one.
  const row = (tryJson(line) ?? tryJson(line.slice(line.lastIndexOf(ROW_START)))) as Row | undefined;
  if (row?.type === 'assistant') {
    const { id, model, usage } = row.message ?? {};
    const reply = usageRow(id ?? row.requestId ?? row.uuid, model, usage, row.timestamp);
    const request = row.requestRef ?? row.requestId;
    if (reply && typeof request === 'string') reply.request = request;
    return reply;
  }
  if (row?.type === 'cost-state' && typeof row.totalCostUSD === 'number') return { id: '', totalUsd: row.totalCostUSD };
  if (row?.attachment?.type !== 'model_call') return undefined;
  const { sent, came } = row.attachment;
  return usageRow(came?.requestId ?? row.uuid, sent?.model, came?.usage, row.timestamp);
}

export function usageRow(id: unknown, model: unknown, usage: Usage | undefined, time: unknown): UsageRow | undefined {
  // Claude Code writes its own error messages as replies of this model.
  if (typeof id !== 'string' || model === '<synthetic>') return undefined;
  return {
    id,
    model: typeof model === 'string' ? model : undefined,
    used: usage
      ? { counts: countsOf(usage), fast: usage.speed === 'fast', usOnly: usage.inference_geo === 'us' }
      : undefined,
    time: typeof time === 'string' ? time : undefined,
    advisors: Array.isArray(usage?.iterations) ? advisorsIn(usage.iterations, id, time) : undefined,
  };
}

function advisorsIn(iterations: (Usage | null)[], id: string, time: unknown): UsageRow[] | undefined {
  const calls = iterations.filter((usage): usage is Usage => usage?.type === ADVISOR);
  const rows = calls.flatMap((usage, index) => usageRow(`${id} ${index}`, usage.model, usage, time) ?? []);
  return rows.length ? rows : undefined;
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
