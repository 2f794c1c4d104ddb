import { statSync } from 'node:fs';

/** When a file was last written; 0 if there is none. */
export function changedAt(path: string): number {
  return statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
}
