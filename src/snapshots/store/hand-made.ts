import { readdirSync } from 'node:fs';
import { dirname } from 'node:path';
import { childOf, lookAt, onDisk, type RawPath } from '../../git/paths.ts';
import { hasSecretName } from '../../secrets/files.ts';
import { attempt, type Folder, type Listing, UNSETTLED } from './walk.ts';

// A build folder is in no snapshot. But people run what they have built where it lies, with a .env or a database beside it.

const BUILT = /(^|\/)(dist|build|target|vendor)$/;
const NEAR_THE_TOP = /^(.*?(?:^|\/)(?:dist|build|target|vendor))\/(?:[^/]+\/)?([^/]+)$/;
const DATABASE = /\.(db|sqlite3?|duckdb)(-wal|-journal)?$/;

/** The build folder that `path` lies in, if it is a file that no build would bring back. */
export function handMadeRoot(path: RawPath): RawPath | undefined {
  const [, root, name = ''] = NEAR_THE_TOP.exec(path) ?? [];
  return DATABASE.test(name) || hasSecretName(name) ? root : undefined;
}

/** Adds to `listing` those that lie in the folders that were `passed` over. */
export function listHandMade(top: string, passed: RawPath[], listing: Listing): void {
  const note = (path: RawPath): Folder => {
    const mode = lookAt(top, path)?.mode ?? 0;
    const folder = listing.get(path) ?? { mode, stamp: '', files: [], folders: [], unreadable: [] };
    listing.set(path, folder);
    return folder;
  };
  const look = (root: RawPath, folder: RawPath): void => {
    for (const name of readdirSync(onDisk(top, folder), 'latin1')) {
      const path = childOf(folder, name);
      const wanted = handMadeRoot(path) === root;
      const stats = wanted || dirname(path) === root ? lookAt(top, path) : undefined;
      if (stats?.isDirectory() && folder === root) attempt(() => look(root, path));
      else if (wanted && stats?.isFile()) note(folder).files.push([name, stats.mode, stats.size, UNSETTLED]);
    }
  };
  for (const root of passed.filter((path) => BUILT.test(path))) attempt(() => look(root, root));
}
