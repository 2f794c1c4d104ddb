import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { ask, git, locate, type Repository } from '../git/git.ts';
import { onIndex, SCRATCH_PREFIX } from '../git/scratch-index.ts';
import { SECOND } from '../system/clock.ts';
import { Failure, messageOf } from '../system/errors.ts';
import { changedAt, listDir } from '../system/files.ts';

/**
 * Clears up after a snapshot or checkpoint that was killed, at `since` or later. Git's own locks stay, since nothing
 * tells them from those of the user's commands.
 */
export async function mendGit(project: string, env: NodeJS.ProcessEnv, since: number): Promise<void> {
  const repo = await locate(project, env);
  if (!repo) return;
  for (const name of listDir(repo.gitDir).filter((entry) => entry.startsWith(SCRATCH_PREFIX))) {
    const folder = join(repo.gitDir, name);
    // File times come from a coarser clock.
    if (changedAt(folder) < since - 2 * SECOND) continue;
    try {
      if (await indexLags(repo, join(folder, 'index'))) await git(repo, ['reset', '--quiet', '--', '.']);
    } catch (error) {
      throw new Failure(`A crash left git's index behind the checkpoint commit; run git reset. ${messageOf(error)}`);
    } finally {
      rmSync(folder, { recursive: true, force: true });
    }
  }
}

/** A checkpoint commits from a scratch index and then updates the real one. In between, the next commit would undo it. */
async function indexLags(repo: Repository, scratch: string): Promise<boolean> {
  const log = `${scratch}.log`;
  if (!existsSync(log) || changedAt(join(repo.gitDir, 'index')) > changedAt(log)) return false;
  return (await ask(onIndex(repo, scratch), ['diff', '--cached', '--quiet'])) !== undefined;
}
