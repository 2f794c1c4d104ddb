import { closeSync, openSync, readSync, type Stats, statSync } from 'node:fs';
import { MAIN } from '../claude/transcript/usage-files.ts';
import { DAY, MINUTE } from '../system/clock.ts';
import { hash } from '../system/hash.ts';
import { Ledger } from './ledger.ts';
import { rateOf } from './prices.ts';
import { addTo, type Tally } from './tally.ts';
import { readUsageRows } from './usage-lines.ts';
import type { Counts, UsageRow } from './usage-rows.ts';

/** Everything counted so far in a session's files. */
export type Reading = {
  ledger: Ledger;
  files: Record<string, Cursor>;
  tally: Tally;
  /** The newest few calls, which tell what a step costs. */
  latest: [rate: string, counts: Counts][];
  /** Recent tokens other than cache reads, by the number of their five-minute slot. */
  slots: Record<number, number>;
  /** Dollars by Claude Code's own count, when it last left the session. */
  totalAtExit?: number;
};

type Cursor = {
  inode: number;
  size: number;
  modified: number;
  offset: number;
  /** Of the bytes just before the offset. */
  seal: number;
  model: string;
  tally: Tally;
};

type Listener = (at: number, rate: string, added: Counts) => void;

export const SLOT = 5 * MINUTE;
const MINUTE_LENGTH = '2027-01-02T23:15'.length;
const SEAL_BYTES = 512;
const LATEST_CALLS = 4;
const YESTERDAY = new Date(Date.now() - DAY).toISOString();

export function emptyReading(): Reading {
  return { ledger: new Ledger(), files: {}, tally: {}, latest: [], slots: {} };
}

/**
 * Counts what the files, by name and path, have gained, and returns the number of bytes read. Undefined if a file was
 * rewritten or removed: the reading is then void.
 */
export function advance(reading: Reading, files: Iterable<[string, string]>, listener?: Listener): number | undefined {
  let unvisited = Object.keys(reading.files).length;
  let bytes = 0;
  for (const [name, path] of files) {
    const stats = statSync(path, { throwIfNoEntry: false });
    if (!stats?.isFile()) continue;
    const known = reading.files[name];
    if (known) unvisited--;
    if (known?.size === stats.size && known.modified === stats.mtimeMs && known.inode === stats.ino) continue;
    if (known && (known.inode !== stats.ino || known.size >= stats.size)) return undefined;

    const model = reading.files[MAIN]?.model ?? 'unknown';
    const cursor = known ?? {
      inode: stats.ino,
      size: 0,
      modified: stats.mtimeMs,
      offset: 0,
      seal: 0,
      model,
      tally: {},
    };
    reading.files[name] = cursor;
    bytes += stats.size - cursor.offset;
    if (!readOn(path, stats, cursor, (row) => count(reading, cursor, row, listener))) return undefined;
  }
  return unvisited ? undefined : bytes;
}

function readOn(path: string, stats: Stats, cursor: Cursor, visit: (row: UsageRow) => void): boolean {
  const file = openSync(path, 'r');
  try {
    if (cursor.offset && cursor.seal !== sealOf(file, cursor.offset)) return false;
    cursor.offset = readUsageRows(file, cursor.offset, stats.size, visit);
    cursor.seal = sealOf(file, cursor.offset);
    cursor.size = stats.size;
    cursor.modified = stats.mtimeMs;
    return true;
  } finally {
    closeSync(file);
  }
}

function sealOf(file: number, offset: number): number {
  const bytes = Buffer.alloc(Math.min(SEAL_BYTES, offset));
  return hash(bytes.toString('latin1', 0, readSync(file, bytes, { position: offset - bytes.length })));
}

function count(reading: Reading, cursor: Cursor, row: UsageRow, listener?: Listener): void {
  const { id, request = '', model, used, time = '', totalUsd } = row;
  if (totalUsd !== undefined) reading.totalAtExit = totalUsd;
  if (row.advisors) for (const advisor of row.advisors) count(reading, cursor, { ...advisor, request }, listener);
  cursor.model = model ?? cursor.model;
  const added = used && reading.ledger.enter(id + request, used.counts);
  if (!added) return;
  const rate = rateOf(cursor.model, used);
  addTo(reading.tally, rate, added);
  addTo(cursor.tally, rate, added);
  if (reading.latest.push([rate, used.counts]) > LATEST_CALLS) reading.latest.shift();
  // ISO times sort as text. Most calls of a long session are too old to need a slot.
  if (!listener && time < YESTERDAY) return;
  const slot = slotOf(time);
  if (slot > 0) reading.slots[slot] = (reading.slots[slot] ?? 0) + added[0] + added[1] + added[3];
  listener?.(Date.parse(time), rate, added);
}

let lastMinute = { text: '?', slot: 0 };

/** Parsing a time is the dearest part of counting a call, and calls come many to the minute. */
function slotOf(time: string): number {
  if (!time.startsWith(lastMinute.text))
    lastMinute = { text: time.slice(0, MINUTE_LENGTH) || '?', slot: Math.floor(Date.parse(time) / SLOT) };
  return lastMinute.slot;
}
