import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { lookAt, onDisk, parentsOf, type RawPath, shown } from '../git/paths.ts';
import { Failure } from '../system/errors.ts';
import { readText } from '../system/files.ts';
import { identify } from '../system/processes.ts';

// SQLite keeps recent changes in files beside the database. Putting back one without the others corrupts it.

/** The database that `path` lies beside, or else `path` itself. */
export function databaseOf(path: RawPath): RawPath {
  return path.replace(/(?<=[^/])-wal$|(?<=\.\w+)-(shm|journal)$/, '');
}

/** What marks the data folder of PostgreSQL, MySQL and MongoDB. */
const SERVER_MARKS = ['PG_VERSION', 'ibdata1', 'WiredTiger'];

/** Returns the look-up of the whole that a path is part of: a server's data folder, a database, or just itself. */
export function wholesIn(top: string): (path: RawPath) => RawPath {
  const known = new Map<RawPath, boolean>();
  const isServers = (folder: RawPath): boolean => {
    if (!known.has(folder))
      known.set(
        folder,
        SERVER_MARKS.some((mark) => existsSync(onDisk(top, `${folder}/${mark}`))),
      );
    return known.get(folder) === true;
  };
  return (path) => parentsOf(path).find(isServers) ?? databaseOf(path);
}

/** A program would go on writing to the replaced files, and then fold its old log into the new database. */
export function refuseOpenDatabases(top: string, edits: { path: RawPath }[]): void {
  const wholeOf = wholesIn(top);
  const open = [...new Set(edits.map(({ path }) => wholeOf(path)))].filter(
    (path) => isServed(top, path) || (lookAt(top, `${path}-wal`) && isOpen(top, path)),
  );
  if (open.length === 0) return;
  const list = open.map((path) => `  ${shown(path)}\n`).join('');
  throw new Failure(
    `Nothing was changed. A running program, such as a dev server, has these databases open:\n${list}Stop it, then try again.`,
  );
}

/** These servers leave their pid in the data folder while they run. */
function isServed(top: string, folder: RawPath): boolean {
  return ['postmaster.pid', 'mongod.lock'].some((name) => {
    const file = join(top, shown(folder), name);
    return existsSync(file) && identify(Number.parseInt(readText(file) ?? '', 10)) !== undefined;
  });
}

/** Each connection to a database with a `-wal` file holds a lock on it. */
function isOpen(top: string, path: RawPath): boolean {
  if (process.platform === 'darwin') return spawnSync('/usr/sbin/lsof', ['-t', join(top, shown(path))]).status === 0;
  return (readText('/proc/locks') ?? '').includes(`:${lookAt(top, path)?.ino} `);
}
