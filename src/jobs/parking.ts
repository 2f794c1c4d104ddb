import { existsSync } from 'node:fs';
import { jobFile } from '../state/paths.ts';
import { readText } from '../system/files.ts';

/** A task behind another has no timer and no lock until its turn comes. */
export function isParked(id: string): boolean {
  return existsSync(jobFile(id, 'parked'));
}

/** Why the queue stopped before this task, if it did. Only `start` then runs it. */
export function whyStopped(id: string): string | undefined {
  return readText(jobFile(id, 'parked')) || undefined;
}
