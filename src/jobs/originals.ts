import { accessSync, constants, copyFileSync, existsSync, readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { jobFile } from '../state/paths.ts';
import { makePrivateDir, unlessMissing } from '../system/files.ts';
import { fromHome } from '../system/paths.ts';
import { someOf } from '../system/text.ts';

// Copies of single files that a run can change and no snapshot holds. Each lies below the job's folder at its own path.

const LARGEST = 10 * 1024 * 1024;

export function canKeep(path: string): boolean {
  try {
    accessSync(path, constants.R_OK);
    const stats = statSync(path);
    return stats.isFile() && stats.size <= LARGEST;
  } catch {
    return false;
  }
}

/** The first copy stands. */
export function keepOriginal(id: string, path: string): void {
  const copy = join(jobFile(id, 'originals'), path);
  if (existsSync(copy)) return;
  makePrivateDir(dirname(copy));
  copyFileSync(path, copy, constants.COPYFILE_FICLONE);
}

/** Once an attempt is over. */
export function dropUnchangedOriginals(id: string): void {
  const changed = new Set(changedOriginals(id));
  for (const path of originalsOf(id)) if (!changed.has(path)) rmSync(join(jobFile(id, 'originals'), path));
}

/** For the report. */
export function originalsNote(id: string): string[] {
  const paths = changedOriginals(id).map((path) => fromHome(path));
  if (paths.length === 0) return [];
  const folder = fromHome(jobFile(id, 'originals'));
  return [`Changed, and beyond undo: ${someOf(paths, 3)}. Copies from before are in ${folder}`];
}

function changedOriginals(id: string): string[] {
  const folder = jobFile(id, 'originals');
  return originalsOf(id).filter(
    (path) => !canKeep(path) || !readFileSync(path).equals(readFileSync(join(folder, path))),
  );
}

function originalsOf(id: string): string[] {
  const folder = jobFile(id, 'originals');
  const names = unlessMissing(() => readdirSync(folder, { recursive: true, encoding: 'utf8' })) ?? [];
  return names
    .filter((name) => statSync(join(folder, name)).isFile())
    .map((name) => `/${name}`)
    .sort();
}
