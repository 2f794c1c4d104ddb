import { accessSync, constants } from 'node:fs';
import { dirname } from 'node:path';
import { lock } from 'proper-lockfile';
import { makePrivateDir } from './files.ts';

/** Runs `work` while no other process holds the lock named by `path`. A dead holder's lock frees itself in 10 s. */
export async function withLock<T>(path: string, work: () => T | Promise<T>): Promise<T> {
  makePrivateDir(dirname(path));
  // Or a folder that is read-only would be retried like a lock that is held.
  accessSync(dirname(path), constants.W_OK);
  const release = await lock(path, {
    realpath: false,
    retries: { retries: 400, factor: 1.3, minTimeout: 10, maxTimeout: 100 },
    // A suspend makes the lock look abandoned; the default reaction would kill the process.
    onCompromised: () => {},
  });
  try {
    return await work();
  } finally {
    await release().catch(() => {});
  }
}
