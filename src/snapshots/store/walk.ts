import { accessSync, constants, readdirSync, type Stats } from 'node:fs';
import { childOf, lookAt, onDisk, type RawPath } from '../../git/paths.ts';
import { SECOND } from '../../system/clock.ts';
import { codeOf, Failure } from '../../system/errors.ts';
import { isForeign } from './left-out.ts';

/** A change this recent could be followed by another that leaves the same times. Git compares whole seconds. */
const SETTLING = 2 * SECOND;
export const UNSETTLED = '?';

/** Git never rewrites an object's file. */
const OBJECTS = /(^|\/)\.git\/(.*\/)?objects\/([0-9a-f]{2}|pack)$/;

/** A file or link. It has no stamp if the store's index watches it instead. */
export type File = [name: RawPath, mode: number, size: number, stamp?: string];
export type Folder = { mode: number; stamp: string; files: File[]; folders: RawPath[]; unreadable: RawPath[] };
export type Listing = Map<RawPath, Folder>;

export type Walk = {
  /** By path; the top is `''`. A folder in which nothing has changed is the very object that `known` has. */
  listing: Listing;
  passed: RawPath[];
  unreadable: RawPath[];
};

type Guide = {
  known: Listing;
  /** The folders with a file that the index finds changed, and the names of those files. */
  suspects: Map<RawPath, Set<RawPath>>;
  passes: (folder: RawPath) => boolean;
  /** Files and folders that are never listed. */
  reserved?: Set<RawPath>;
  mostEntries: number;
};

export class TooManyFiles extends Failure {}

/** Lists what lies below `root`, reading only the folders that have changed since they were `known`. */
export function walk(top: string, guide: Guide, root: RawPath = ''): Walk {
  const result: Walk = { listing: new Map(), passed: [], unreadable: [] };
  const settled = Date.now() - SETTLING;
  const stampOf = (stats: Stats): string => (stats.ctimeMs > settled ? UNSETTLED : '') + identity(stats);
  let entries = 0;
  const count = (more: number): void => {
    entries += more;
    if (entries > guide.mostEntries)
      throw new TooManyFiles(`${top} holds over ${guide.mostEntries.toLocaleString('en')} files`);
  };

  const read = (path: RawPath, stats: Stats): Folder => {
    const known = guide.known.get(path);
    const stamp = stampOf(stats);
    const suspects = guide.suspects.get(path);
    const isCurrent = (file: File): boolean => file[3] === undefined && !suspects?.has(file[0]);
    const same = known?.stamp === stamp && isSettled(stamp) && known.unreadable.length === 0;
    if (same && (OBJECTS.test(path) || known.files.every(isCurrent))) {
      count(known.files.length + known.folders.length);
      return known;
    }
    const names = same
      ? [...known.files.map(([name]) => name), ...known.folders]
      : readdirSync(onDisk(top, path), 'latin1');
    count(names.length);

    const files = new Map(known?.files.map((file) => [file[0], file]));
    const folder: Folder = { mode: stats.mode, stamp, files: [], folders: [], unreadable: [] };
    for (const name of names) {
      const file = files.get(name);
      const child = childOf(path, name);
      if (file && isCurrent(file)) folder.files.push(file);
      else if (!isForeign(top, child) && !guide.reserved?.has(child)) {
        const readable = attempt(() => {
          const found = lookAt(top, child);
          if (found?.isDirectory()) folder.folders.push(name);
          else if (found?.isFile() || found?.isSymbolicLink()) {
            const now = stampOf(found);
            if (found.isFile() && now !== file?.[3]) accessSync(onDisk(top, child), constants.R_OK);
            folder.files.push([name, found.mode, found.size, now]);
          }
        });
        if (!readable) folder.unreadable.push(name);
      }
    }
    return folder;
  };

  const pending = [root];
  for (const path of pending) {
    const readable = attempt(() => {
      const stats = lookAt(top, path);
      if (!stats?.isDirectory()) return;
      const folder = read(path, stats);
      result.listing.set(path, folder);
      for (const name of folder.unreadable) result.unreadable.push(childOf(path, name));
      for (const name of folder.folders) {
        const child = childOf(path, name);
        if (!attempt(() => (guide.passes(child) ? result.passed : pending).push(child))) result.unreadable.push(child);
      }
    });
    if (!readable) result.unreadable.push(path);
  }
  if (!result.listing.has('') && root === '') throw new Failure(`${top} is gone, or cannot be read`);
  return result;
}

export function isSettled(stamp: string): boolean {
  return !stamp.startsWith(UNSETTLED);
}

/** The stamp of a file that has settled. */
export function identity({ ino, mtimeMs, ctimeMs }: Stats): string {
  return `${ino} ${mtimeMs} ${ctimeMs}`;
}

/** One file that is locked away, or vanishes under a running build, must not cost the snapshot of the rest. */
export function attempt(look: () => void): boolean {
  try {
    look();
    return true;
  } catch (error) {
    if (codeOf(error)) return false;
    throw error;
  }
}
