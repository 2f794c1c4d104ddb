import { readSync } from 'node:fs';
import { parseUsageRow, USAGE_MARK, type UsageRow } from './usage-rows.ts';
import { skimUsageRows } from './usage-skim.ts';

const CHUNK = 256 * 1024;
/** No reply comes near this size, so a longer line is passed over. */
const LONGEST_LINE = 16 * 1024 * 1024;
/** Fewer bytes do not earn back the cost of compiling the skimmer's patterns. */
const WORTH_SKIMMING = 256 * 1024;
const NEWLINE = 10;
/** A row's type lies within this many bytes of its start, and a reply's usage within this many of its end. */
const HEAD = 256;
const TAIL = 4096;
/** While a module hooks requests, the row that names a compaction's model has no `max_tokens` to be found by. */
const MODEL_CALL = '"model_call"';
const USER_ROW = /^\{"parentUuid":[^{[]*"type":"user"/;

/** Shared by all files, as fresh memory costs more to fill than the reading itself. */
let buffer = Buffer.allocUnsafeSlow(0);
let bytesAskedFor = 0;

/**
 * Visits the usage rows between two offsets of an open file, and returns the offset after the last whole line.
 * A final row that only lacks its newline is visited, and will be again.
 */
export function readUsageRows(file: number, from: number, to: number, visit: (row: UsageRow) => void): number {
  bytesAskedFor += to - from;
  const read = bytesAskedFor > WORTH_SKIMMING ? skimUsageRows : parseEach;
  let position = from;
  let held = 0;
  while (position < to) {
    if (held === LONGEST_LINE) held = 0;
    const wanted = Math.min(Math.max(CHUNK, held), LONGEST_LINE - held, to - position);
    if (held + wanted > buffer.length) buffer = Buffer.concat([buffer], 2 * (held + wanted));
    const got = readSync(file, buffer, held, wanted, position);
    if (got === 0) break;
    position += got;
    held += got;
    const lines: string[] = [];
    const end = collectMarked(buffer.subarray(0, held), lines);
    read(lines).forEach(visit);
    buffer.copyWithin(0, end, held);
    held -= end;
  }
  if (held) parseEach([buffer.toString('latin1', 0, held)]).forEach(visit);
  return position - held;
}

/** Returns where the last whole line ends. Every field that is used is ASCII, and latin1 decodes fastest. */
function collectMarked(bytes: Buffer, lines: string[]): number {
  let start = 0;
  for (let end = bytes.indexOf(NEWLINE); end >= 0; start = end + 1, end = bytes.indexOf(NEWLINE, start)) {
    // Tool results are most of a transcript. One holds usage only if a reply is glued to its end.
    const isResult = end - start > TAIL && USER_ROW.test(bytes.toString('latin1', start, start + HEAD));
    if (isResult && bytes.toString('latin1', end - TAIL, end).indexOf(USAGE_MARK) < 0) continue;
    const line = bytes.toString('latin1', start, end);
    if (line.indexOf(USAGE_MARK) >= 0 || line.lastIndexOf(MODEL_CALL, HEAD) >= 0) lines.push(line);
  }
  return start;
}

function parseEach(lines: string[]): UsageRow[] {
  return lines.flatMap((line) => parseUsageRow(line) ?? []);
}
