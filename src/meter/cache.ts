import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { usageFiles } from '../claude/transcript/usage-files.ts';
import { stateFile } from '../state/paths.ts';
import { HOUR } from '../system/clock.ts';
import { codeOf } from '../system/errors.ts';
import { writeAtomic } from '../system/files.ts';
import { hashName } from '../system/hash.ts';
import { Ledger } from './ledger.ts';
import { advance, emptyReading, type Reading, SLOT } from './reading.ts';

/** Reading this much again is cheaper than saving. */
export const WORTH_SAVING = 64 * 1024;
/** A reading of any other version is made anew. */
const VERSION = 3;
const SLOTS_KEPT = (5 * HOUR) / SLOT + 1;

/**
 * The session's reading as of now, carried on from the saved one. Offsets and counts are replaced together in one
 * file, so whichever of several hooks saves last leaves a true reading, and no lock is needed.
 */
export function currentReading(transcript: string): Reading {
  const path = cachePath(transcript);
  const files = usageFiles(transcript);
  let reading = loadReading(path) ?? emptyReading();
  let bytes = advance(reading, files);
  if (bytes === undefined) {
    reading = emptyReading();
    advance(reading, files);
    bytes = WORTH_SAVING;
  }
  if (bytes >= WORTH_SAVING) saveReading(path, reading);
  return reading;
}

export function cachePath(transcript: string): string {
  return `${stateFile('spend')}/${hashName(resolve(transcript))}`;
}

/** A line of JSON, padded to a multiple of eight bytes, then the ledger. */
export function saveReading<R extends Reading>(path: string, { ledger, slots, ...rest }: R): void {
  const entries = ledger.toBytes();
  const newest = Object.fromEntries(Object.entries(slots).slice(-SLOTS_KEPT));
  const head = Buffer.from(JSON.stringify({ version: VERSION, ledgerBytes: entries.length, slots: newest, ...rest }));
  const padding = Buffer.from('\n'.padStart(8 - (head.length % 8)));
  try {
    writeAtomic(path, Buffer.concat([head, padding, entries]), { durable: false });
  } catch (error) {
    // A full disk makes the meter slower, but must not switch the fuse off.
    if (!codeOf(error)) throw error;
  }
}

export function loadReading<R extends Reading>(path: string): R | undefined {
  try {
    const bytes = readFileSync(path);
    const start = bytes.indexOf(10) + 1;
    const { version, ledgerBytes, ...rest } = JSON.parse(bytes.toString('utf8', 0, start));
    if (version !== VERSION || start + ledgerBytes !== bytes.length) return undefined;
    return { ...rest, ledger: new Ledger(bytes.subarray(start)) };
  } catch {
    return undefined;
  }
}
