import { readSync } from 'node:fs';
import * as v from 'valibot';
import { listDir, readText } from '../system/files.ts';
import { parseIfValid } from '../system/json.ts';
import { sideDir } from './folders.ts';
import { parseUsageRow, skimUsageRow, USAGE_MARK, type UsageRow } from './usage-rows.ts';

const CHUNK = 256 * 1024;
/** No reply comes near this size, so a longer line is passed over. */
const LONGEST_LINE = 16 * 1024 * 1024;
const DEEPEST_FOLDER = 4;
const NEWLINE = 10;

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
  const read = to - from > CHUNK ? skimUsageRow : parseUsageRow;
  let buffer = Buffer.allocUnsafe(Math.min(CHUNK, to - from + 1));
  let position = from;
  let held = 0;
  while (position < to) {
    if (held === buffer.length) {
      if (held < LONGEST_LINE) buffer = Buffer.concat([buffer], held * 2);
      else held = 0;
    }
    const got = readSync(file, buffer, held, Math.min(buffer.length - held, to - position), position);
    if (got === 0) break;
    position += got;
    held += got;
    const end = buffer.lastIndexOf(NEWLINE, held - 1) + 1;
    visitLines(buffer.subarray(0, end), read, visit);
    buffer.copyWithin(0, end, held);
    held -= end;
  }
  if (held) visitLines(buffer.subarray(0, held), parseUsageRow, visit);
  return position - held;
}

function visitLines(lines: Buffer, read: typeof parseUsageRow, visit: (row: UsageRow) => void): void {
  for (let mark = lines.indexOf(USAGE_MARK, 0, 'latin1'); mark >= 0; ) {
    const newline = lines.indexOf(NEWLINE, mark);
    const end = newline < 0 ? lines.length : newline;
    // Every field that is used is ASCII, and latin1 decodes several times faster than UTF-8.
    const row = read(lines.toString('latin1', lines.lastIndexOf(NEWLINE, mark) + 1, end));
    if (row) visit(row);
    mark = lines.indexOf(USAGE_MARK, end, 'latin1');
  }
}
