import { closeSync, openSync, readFileSync, readSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { onDisk, type RawPath } from '../../git/paths.ts';
import { SECOND } from '../../system/clock.ts';
import { unlessMissing } from '../../system/files.ts';

/** A database's own file, and the two that may hold part of its state. */
export const PARTS = ['', '-wal', '-journal'];

const MAGIC = 'SQLite format 3\0';
/** A log's header changes whenever the log starts afresh. */
const HEADER_BYTES = 32;
const FRAME_HEADER_BYTES = 24;
const PATIENCE = 5 * SECOND;

export function isSqlite(header: Buffer | undefined): boolean {
  return header?.toString('latin1', 0, MAGIC.length) === MAGIC;
}

export function headerOf(top: string, path: RawPath): Buffer | undefined {
  return unlessMissing(() => {
    const descriptor = openSync(onDisk(top, path), 'r');
    try {
      const bytes = Buffer.alloc(HEADER_BYTES);
      return bytes.subarray(0, readSync(descriptor, bytes));
    } finally {
      closeSync(descriptor);
    }
  });
}

/**
 * The `PARTS` as a power cut could have left them, from which SQLite recovers. That holds if the database did not
 * change, and no log started afresh, while the logs were read. Undefined if a writer never left time for that.
 */
export async function readDatabase(top: string, path: RawPath): Promise<(Buffer | undefined)[] | undefined> {
  const read = (part: string): Buffer | undefined => unlessMissing(() => readFileSync(onDisk(top, path + part)));
  const headers = (): string => PARTS.map((part) => headerOf(top, path + part)?.toString('hex')).join();
  for (const end = performance.now() + PATIENCE; performance.now() < end; await sleep(2)) {
    const before = headers();
    const parts = PARTS.map(read);
    const [first, again] = [parts[0], read('')];
    if (first && again?.equals(first) && headers() === before) return parts;
  }
  return undefined;
}

/** The database as SQLite leaves it on closing: with the committed pages of its `-wal` file written in. */
export function withLogFolded(database: Buffer, log: Buffer | undefined): Buffer {
  if (!log || log.length < HEADER_BYTES) return database;
  const [pageBytes, salt] = [log.readUInt32BE(8), log.subarray(16, 24)];
  const frameBytes = FRAME_HEADER_BYTES + pageBytes;
  let [end, size] = [HEADER_BYTES, database.length];
  // Frames with another salt are left over from before the log started afresh.
  for (let at = end; at + frameBytes <= log.length && salt.equals(log.subarray(at + 8, at + 16)); at += frameBytes) {
    const pagesAtCommit = log.readUInt32BE(at + 4);
    if (pagesAtCommit > 0) [end, size] = [at + frameBytes, pagesAtCommit * pageBytes];
  }
  if (size > database.length + log.length) return database;
  const folded = Buffer.concat([database], size);
  for (let at = HEADER_BYTES; at < end; at += frameBytes) {
    const offset = (log.readUInt32BE(at) - 1) * pageBytes;
    if (offset >= 0 && offset < size) log.copy(folded, offset, at + FRAME_HEADER_BYTES, at + frameBytes);
  }
  return folded;
}
