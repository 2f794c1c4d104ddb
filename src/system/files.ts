import {
  appendFileSync,
  existsSync,
  linkSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  realpathSync,
  renameSync,
  statSync,
  unlinkSync,
  writeFileSync,
} from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { codeOf } from './errors.ts';

type WriteOptions = {
  mode?: number;
  /** Off for caches, which need not survive a power cut. */
  durable?: boolean;
};

/** Replaces a file so that readers see the old content or the new, never a part. Private to the user by default. */
export function writeAtomic(path: string, content: string | Uint8Array, options: WriteOptions = {}): void {
  publish(path, content, options, renameSync);
}

/** Creates a file, whole, unless it exists. Of several racing callers exactly one gets true. */
export function writeOnce(path: string, content: string, options: WriteOptions = {}): boolean {
  try {
    publish(path, content, options, linkSync);
    return true;
  } catch (error) {
    if (codeOf(error) === 'EEXIST') return false;
    throw error;
  }
}

export function appendLine(path: string, line: string, { durable = true }: WriteOptions = {}): void {
  appendFileSync(path, `${line}\n`, { mode: 0o600, flush: durable });
}

export function makePrivateDir(path: string): void {
  mkdirSync(path, { recursive: true, mode: 0o700 });
}

/** The file's text, or undefined if there is no such file. */
export function readText(path: string): string | undefined {
  return unlessMissing(() => readFileSync(path, 'utf8'));
}

/** The names in a folder; none if there is no such folder. */
export function listDir(path: string): string[] {
  return unlessMissing(() => readdirSync(path)) ?? [];
}

/** When a file was last written; 0 if there is none. */
export function changedAt(path: string): number {
  return statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
}

/** Where a link from a dotfiles folder leads, even if nothing is there yet. */
export function linkTarget(path: string): string {
  const real = unlessMissing(() => realpathSync(path));
  if (real) return real;
  const link = unlessMissing(() => readlinkSync(path));
  return link ? linkTarget(resolve(realpathSync(dirname(path)), link)) : path;
}

export function unlessMissing<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (codeOf(error) === 'ENOENT' || codeOf(error) === 'ENOTDIR') return undefined;
    throw error;
  }
}

function publish(
  path: string,
  content: string | Uint8Array,
  { mode = 0o600, durable = true }: WriteOptions,
  move: (from: string, to: string) => void,
): void {
  const draft = join(dirname(path), `.${basename(path)}.${process.pid}.tmp`);
  makePrivateDir(dirname(path));
  try {
    writeFileSync(draft, content, { mode, flush: durable });
    move(draft, path);
  } finally {
    // rmSync would load a module first.
    if (existsSync(draft)) unlinkSync(draft);
  }
}
