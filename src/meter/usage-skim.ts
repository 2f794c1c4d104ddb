import { ADVISOR, parseUsageRow, ROW_START, USAGE_MARK, type UsageRow, usageRow } from './usage-rows.ts';

type Patterns = { head: RegExp; tail: RegExp };
/** `opening` is the text of the usage object up to its count of output. */
type Skimmed = { id: string; request: string; opening: string; output: number };

const BEFORE_MARK = '"usage":{"input_to'.length;
/** Patterns backtrack on a stack of limited size, so a row that goes on for longer after its usage is parsed. */
const LONGEST_TAIL = 16 * 1024;

let patterns: Patterns | undefined;

/**
 * `parseUsageRow` for many lines. A reply in Claude Code's usual layout is read without parsing its content, and a
 * row that a later one supersedes is left out.
 */
export function skimUsageRows(lines: string[]): UsageRow[] {
  patterns ??= compile();
  const rows: UsageRow[] = [];
  let later: Skimmed | undefined;
  for (let index = lines.length - 1; index >= 0; index--) {
    const line = lines[index] as string;
    // A second parentUuid means that two rows are glued together.
    const head = line.indexOf('Uuid":', ROW_START.length) < 0 && matchAt(patterns.head, line, 0);
    const usageAt = head ? line.indexOf(USAGE_MARK, head[0].length) - BEFORE_MARK : 0;
    if (head && later && head[2] === later.id && isSuperseded(line, usageAt, later)) continue;
    const tail = head && line.length - usageAt < LONGEST_TAIL && matchAt(patterns.tail, line, usageAt);
    const row = tail ? rowOf(head, tail) : parseUsageRow(line);
    if (row) rows.push(row);
    if (tail && row)
      later = { id: row.id, request: row.request ?? '', opening: tail[1] as string, output: Number(tail[7]) };
  }
  return rows.reverse();
}

function isSuperseded(line: string, usageAt: number, { request, opening, output }: Skimmed): boolean {
  const outputAt = usageAt + opening.length;
  return (
    line.slice(usageAt, outputAt) === opening &&
    Number.parseInt(line.slice(outputAt, outputAt + 12), 10) <= output &&
    line.includes(`${request}"`, outputAt)
  );
}

function matchAt(pattern: RegExp, line: string, at: number): RegExpExecArray | null {
  pattern.lastIndex = at;
  return pattern.exec(line);
}

/** The groups go by number, since named ones would cost an object a row. */
function rowOf(head: RegExpExecArray, tail: RegExpExecArray): UsageRow | undefined {
  const usage = {
    input_tokens: Number(tail[2]),
    cache_creation_input_tokens: Number(tail[3]),
    cache_read_input_tokens: Number(tail[4]),
    cache_creation: {
      ephemeral_5m_input_tokens: Number(tail[5] ?? tail[10] ?? 0),
      ephemeral_1h_input_tokens: Number(tail[6] ?? tail[9] ?? 0),
    },
    output_tokens: Number(tail[7]),
    server_tool_use: { web_search_requests: Number(tail[8] ?? 0) },
    inference_geo: tail[11],
    speed: tail[12],
  };
  const row = usageRow(head[2], head[1] ?? head[3], usage, tail[15]);
  if (row) row.request = tail[14] ?? tail[13];
  return row;
}

function compile(): Patterns {
  // A string with an escape fits none of these, so no quote or brace in a text can pass for structure.
  const text = '"[^"\\\\]*"';
  const scalar = `(?:${text}|[\\w.+-]+)`;
  // An advisor's usage is left to the parser.
  const plain = `(?!"${ADVISOR}")${text}`;
  const around = (inner: string): string => `[{[][^"{}[\\]]*(?:(?:${inner})[^"{}[\\]]*)*[}\\]]`;
  const nested = around(`${text}|${around(`${plain}|${around(text)}`)}`);
  const fieldsBut = (names: string): string => `(?:,"(?!(?:${names})")\\w+":(?:${scalar}|${nested}))*`;
  const tokens = (kind: string): string => `"${kind}_tokens":(\\d+)`;
  const unpriced = fieldsBut('\\w*put_tokens|cache_creation|server_tool_use|inference_geo|speed');
  // Each run of unpriced fields follows a field of its own, or a failed match would try every way to divide them.
  const maybe = (name: string, value: string): string => `(?:,"${name}":${value}${unpriced})?`;
  const lifetimes = (first: string, second: string): string =>
    maybe('cache_creation', `\\{${tokens(`ephemeral_${first}_input`)},${tokens(`ephemeral_${second}_input`)}\\}`);
  const word = '(?:"(\\w*)"|null)';
  const model = '"model":"([^"\\\\]*)"';
  const beforeType = fieldsBut('type|requestId|requestRef');
  const sticky = (...parts: string[]): RegExp => new RegExp(parts.join(''), 'y');
  return {
    head: sticky(
      `\\{"parentUuid":${scalar}(?:,"\\w+":${scalar}){0,32},"message":\\{`,
      `(?:${model},)?"id":"([\\w-]+)","type":"message","role":"assistant"(?:,${model})?,"content":`,
    ),
    // From a usage object to the end of the row. That just two more objects close proves it the message's own.
    // Older versions put the cache's lifetimes before the output.
    tail: sticky(
      `("usage":\\{${tokens('input')},${tokens('cache_creation_input')},${tokens('cache_read_input')}`,
      `${lifetimes('5m', '1h')},"output_tokens":)(\\d+)${unpriced}`,
      maybe('server_tool_use', '\\{"web_search_requests":(\\d+),"web_fetch_requests":\\d+\\}'),
      `${lifetimes('1h', '5m')}${maybe('inference_geo', word)}${maybe('speed', word)}\\}${fieldsBut('usage|id|model')}\\}`,
      `${beforeType}(?:,"requestId":"([^"\\\\]*)"${beforeType})?(?:,"requestRef":"([^"\\\\]*)"${beforeType})?`,
      `,"type":"assistant"${fieldsBut('timestamp')},"timestamp":"([^"\\\\]*)"${fieldsBut('type')}\\}$`,
    ),
  };
}
