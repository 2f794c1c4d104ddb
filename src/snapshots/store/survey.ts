import { childOf, type RawPath } from '../../git/paths.ts';
import type { Project } from '../project.ts';
import { type Cache, emptyCache } from './cache.ts';
import { listHandMade } from './hand-made.ts';
import { claudeDataIn, folderFilter } from './left-out.ts';
import { type File, TooManyFiles, type Walk, walk } from './walk.ts';

const MB = 1024 * 1024;
export const LARGEST_FILE = 250 * MB;

/** A folder outside git may be anything, such as Downloads, so it is given up on sooner. */
const LIMITS = {
  inGit: { bytes: 2048 * MB, entries: 400_000 },
  outside: { bytes: 1024 * MB, entries: 100_000 },
};

/** Where a work tree has too many files, ignored folders of more than this are left out. */
const CROWDED = 10_000;

/** Its listing has just what a snapshot stores. */
export type Survey = Walk & { tooLarge: RawPath[] };

/** Decides what a snapshot stores. `ignored` is undefined outside git. */
export function survey(project: Project, cache: Cache, ignored: RawPath[] | undefined): Survey {
  const limits = ignored ? LIMITS.inGit : LIMITS.outside;
  const passes = folderFilter(project, new Set(ignored));
  const reserved = new Set(claudeDataIn(project));
  const guide = { ...cache, passes, reserved, mostEntries: limits.entries };
  const tryWalk = (mostEntries: number, root?: RawPath): Walk | undefined => {
    try {
      return walk(project.top, { ...guide, ...(root && emptyCache()), mostEntries }, root);
    } catch (error) {
      if (error instanceof TooManyFiles && ignored) return undefined;
      throw error;
    }
  };
  let found = tryWalk(limits.entries);
  const crowded = new Set(found ? [] : ignored?.filter((path) => !passes(path) && !tryWalk(CROWDED, path)));
  found ??= walk(project.top, { ...guide, passes: (folder) => crowded.has(folder) || passes(folder) });
  listHandMade(project.top, found.passed, found.listing);
  return { ...found, tooLarge: [...crowded, ...dropLargest(found, limits.bytes)] };
}

/** The project's own history, as against that of its submodules. */
export function isOwnGit(path: RawPath): boolean {
  return /^\.git(\/|$)/.test(path) && !/^\.git\/modules(\/|$)/.test(path);
}

/** Smallest first, so that bulk never crowds out source files; and the work before its history. */
function dropLargest({ listing }: Walk, mostBytes: number): RawPath[] {
  let [total, largest] = [0, 0];
  for (const { files } of listing.values()) {
    for (const file of files) {
      total += file[2];
      if (file[2] > largest) largest = file[2];
    }
  }
  if (total <= mostBytes && largest <= LARGEST_FILE) return [];

  const all = [...listing].flatMap(([folder, { files }]) => {
    const rank = Number(isOwnGit(folder));
    return files.map((file) => ({ folder, file, rank }));
  });
  const dropped = new Map<File, RawPath>();
  let room = mostBytes;
  for (const { folder, file } of all.sort((a, b) => a.rank - b.rank || a.file[2] - b.file[2])) {
    if (file[2] > Math.min(room, LARGEST_FILE)) dropped.set(file, childOf(folder, file[0]));
    else room -= file[2];
  }
  for (const [path, folder] of listing) {
    const files = folder.files.filter((file) => !dropped.has(file));
    // With no stamp the folder is read again next time, when they may fit.
    if (files.length < folder.files.length) listing.set(path, { ...folder, files, stamp: '' });
  }
  return [...dropped.values()].sort();
}
