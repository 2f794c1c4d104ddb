import { mkdtempSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Repository } from './git.ts';

export const SCRATCH_PREFIX = 'overtime-index-';

/** Runs `work` on the repository with an empty index of its own, at `file`, in a folder that is removed afterwards. */
export async function withScratchIndex<T>(
  repo: Repository,
  work: (scratch: Repository, file: string) => Promise<T>,
): Promise<T> {
  const folder = mkdtempSync(join(repo.gitDir, SCRATCH_PREFIX));
  const file = join(folder, 'index');
  try {
    return await work(onIndex(repo, file), file);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

export function onIndex(repo: Repository, file: string): Repository {
  return { ...repo, env: { ...repo.env, GIT_INDEX_FILE: file } };
}
