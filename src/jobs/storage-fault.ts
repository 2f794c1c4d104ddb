import { rmSync } from 'node:fs';
import { jobFile, stateDir } from '../state/paths.ts';
import { codeOf, messageOf } from '../system/errors.ts';
import { writeAtomic } from '../system/files.ts';

/** More than any hook writes at once. */
const ROOM = 64 * 1024;

/** The cause and its remedy, if the error comes from a full disk or a state folder that cannot be written. */
export function storageFault(error: unknown): string | undefined {
  if (isDiskFull(error)) return `The disk is full, so make room first: ${messageOf(error)}`;
  if (!isReadOnlyState(error)) return undefined;
  return `overtime's state folder is read-only (${codeOf(error)}), so make it writable first: ${stateDir()}`;
}

export function isDiskFull(error: unknown): boolean {
  return codeOf(error) === 'ENOSPC' || codeOf(error) === 'EDQUOT';
}

export function isReadOnlyState(error: unknown): boolean {
  return /^(EROFS|EACCES|EPERM)$/.test(codeOf(error) ?? '') && messageOf(error).includes(stateDir());
}

/** For tidying up, which a later sweep finishes if the fault forbids even deleting. */
export function despiteStorageFault(tidy: () => void): void {
  try {
    tidy();
  } catch (error) {
    if (!storageFault(error)) throw error;
  }
}

/** Throws the system's own error if the job's folder cannot take a small file. */
export function assertRoom(id: string): void {
  const path = jobFile(id, '.room');
  writeAtomic(path, new Uint8Array(ROOM));
  rmSync(path);
}
