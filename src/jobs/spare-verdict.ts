import { existsSync, rmSync } from 'node:fs';
import { readText, writeOnce } from '../system/files.ts';
import { homeDir } from '../system/folders.ts';

// A job whose own folder is read-only must still be able to end. Its verdict waits here until it can be moved home.

export function writeSpare(id: string, text: string): boolean {
  return writeOnce(pathOf(id), text);
}

export function hasSpare(id: string): boolean {
  return existsSync(pathOf(id));
}

export function readSpare(id: string): string | undefined {
  return hasSpare(id) ? readText(pathOf(id)) : undefined;
}

/** True for one caller, who is to announce the verdict. */
export function claimSpare(id: string): boolean {
  return writeOnce(`${pathOf(id)}.told`, '');
}

export function removeSpare(id: string): void {
  for (const path of [pathOf(id), `${pathOf(id)}.told`]) rmSync(path, { force: true });
}

/** No variable moves it, so a shell and the scheduler agree on the place. */
function pathOf(id: string): string {
  return `${homeDir()}/.cache/overtime-verdicts/${id}`;
}
