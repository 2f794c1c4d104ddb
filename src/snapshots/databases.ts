import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { lookAt, type RawPath, shown } from '../git/paths.ts';
import { Failure } from '../system/errors.ts';
import { readText } from '../system/files.ts';

// SQLite keeps recent changes in files beside the database. Putting back one without the others corrupts it.

/** The database that `path` lies beside, or else `path` itself. */
export function databaseOf(path: RawPath): RawPath {
  return path.replace(/(?<=[^/])-wal$|(?<=\.\w+)-(shm|journal)$/, '');
}

/** A program would go on writing to the replaced files, and then fold its old log into the new database. */
export function refuseOpenDatabases(top: string, edits: { path: RawPath }[]): void {
  const open = [...new Set(edits.map(({ path }) => databaseOf(path)))].filter(
    (path) => lookAt(top, `${path}-wal`) && isOpen(top, path),
  );
  if (open.length === 0) return;
  const list = open.map((path) => `  ${shown(path)}\n`).join('');
  throw new Failure(
    `Nothing was changed. A running program, such as a dev server, has these databases open:\n${list}Stop it, then try again.`,
  );
}

/** Each connection to a database with a `-wal` file holds a lock on it. */
function isOpen(top: string, path: RawPath): boolean {
  if (process.platform === 'darwin') return spawnSync('/usr/sbin/lsof', ['-t', join(top, shown(path))]).status === 0;
  return (readText('/proc/locks') ?? '').includes(`:${lookAt(top, path)?.ino} `);
}
