import { readSync } from 'node:fs';
import * as v from 'valibot';
import { listDir, readText } from '../system/files.ts';
import { parseIfValid } from '../system/json.ts';
import { sideDir } from './folders.ts';
import { LONGEST_TAIL, parseUsageRow, skimUsageRows, USAGE_MARK, USER_ROW, type UsageRow } from './usage-rows.ts';

const CHUNK = 128 * 1024;
/** No reply comes near this size, so a longer line is passed over. */
const LONGEST_LINE = 16 * 1024 * 1024;
const DEEPEST_FOLDER = 4;
const NEWLINE = 10;
const ROW_HEAD = 256;

/** Shared by all files, as fresh memory costs more to fill than the reading itself. */
let buffer = Buffer.allocUnsafe(0);

export const MAIN = 'main';

/** The files that record a session's model calls, by name: `main`, then paths within its folder of subagents. */
export function usageFiles(transcript: string): Map<string, string> {
  const files = new Map([[MAIN, transcript]]);
  const root = `${sideDir(transcript)}/subagents/`;
  const walk = (folder: string, depth: number): void => {
    for (const entry of listDir(root + folder)) {
      const name = folder + entry;
      if (entry.endsWith('.jsonl') || entry.endsWith('.jsonl.record')) files.set(name, root + name);
      else if (!entry.endsWith('.json') && depth < DEEPEST_FOLDER) walk(`${name}/`, depth + 1);
    }
  };
  walk('', 0);
  return files;
}

/** Whose calls a file holds: `main`, a subagent's id, or `compaction`. */
export function agentOf(name: string): string {
  if (name.endsWith('.record')) return 'compaction';
  return name.slice(name.lastIndexOf('/') + 1).replace(/^agent-|\.jsonl$/g, '');
}

/** What a subagent was asked to do, in the few words that its parent gave. */
export function agentTask(transcript: string, agent: string): string | undefined {
  const text = readText(`${sideDir(transcript)}/subagents/agent-${agent}.meta.json`);
  return parseIfValid(v.object({ description: v.string() }), text)?.description;
}

/**
 * Visits the usage rows between two offsets of an open file, and returns the offset after the last whole line.
 * A final row that only lacks its newline is visited, and will be again.
 */
export function readUsageRows(file: number, from: number, to: number, visit: (row: UsageRow) => void): number {
  // For a few rows, skimming does not earn back the cost of compiling its patterns.
  const read = to - from > CHUNK ? skimUsageRows : parseEach;
  let position = from;
  let held = 0;
  while (position < to) {
    if (held === LONGEST_LINE) held = 0;
    const wanted = Math.min(Math.max(CHUNK, held), LONGEST_LINE - held, to - position);
    if (held + wanted > buffer.length) grow(held, held + wanted);
    const got = readSync(file, buffer, held, wanted, position);
    if (got === 0) break;
    position += got;
    held += got;
    const end = buffer.lastIndexOf(NEWLINE, held - 1) + 1;
    read(markedLines(buffer.subarray(0, end)), visit);
    buffer.copyWithin(0, end, held);
    held -= end;
  }
  if (held) parseEach(markedLines(buffer.subarray(0, held)), visit);
  return position - held;
}

function grow(kept: number, needed: number): void {
  const larger = Buffer.allocUnsafe(2 * needed);
  larger.set(buffer.subarray(0, kept));
  buffer = larger;
}

/** Every field that is used is ASCII, and latin1 decodes several times faster than UTF-8. */
function markedLines(bytes: Buffer): string[] {
  const lines: string[] = [];
  for (let start = 0, end = 0; start < bytes.length; start = end + 1) {
    end = bytes.indexOf(NEWLINE, start);
    if (end < 0) end = bytes.length;
    // Tool results are most of a transcript. One holds usage only if a reply is glued to its end.
    const isResult = end - start > LONGEST_TAIL && USER_ROW.test(bytes.toString('latin1', start, start + ROW_HEAD));
    if (isResult && !bytes.subarray(end - LONGEST_TAIL, end).includes(USAGE_MARK, 0, 'latin1')) continue;
    const line = bytes.toString('latin1', start, end);
    if (line.includes(USAGE_MARK)) lines.push(line);
  }
  return lines;
}

function parseEach(lines: string[], visit: (row: UsageRow) => void): void {
  for (const line of lines) {
    const row = parseUsageRow(line);
    if (row) visit(row);
  }
}
