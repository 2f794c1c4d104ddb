import { dirname } from 'node:path';
import { lock } from 'proper-lockfile';
import { formatSpan, SECOND } from './clock.ts';
import { codeOf, Failure } from './errors.ts';
import { makePrivateDir } from './files.ts';
import { waitFor } from './wait.ts';

/**
 * Runs `work` while no other process holds the lock named by `path`, waiting up to `patience` ms for one that is alive.
 * A dead holder's lock frees itself in 10 s.
 */
export async function withLock<T>(
  path: string,
  work: () => T | Promise<T>,
  patience: number = 40 * SECOND,
): Promise<T> {
  makePrivateDir(dirname(path));
  const tryLock = (): Promise<(() => Promise<void>) | undefined> =>
    // A suspend makes the lock look abandoned; the default reaction would kill the process.
    lock(path, { realpath: false, onCompromised: () => {} }).catch((error: unknown) => {
      if (codeOf(error) !== 'ELOCKED') throw error;
      return undefined;
    });
  const release = await waitFor(tryLock, patience, 50);
  if (!release)
    throw new Failure(`Another overtime process has held ${path}.lock for ${formatSpan(patience)}. Try again later.`);
  try {
    return await work();
  } finally {
    await release().catch(() => {});
  }
}
