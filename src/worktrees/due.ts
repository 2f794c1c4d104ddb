import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { hasEnded } from '../jobs/store.ts';
import { jobDir } from '../state/paths.ts';
import { DAY } from '../system/clock.ts';
import { changedAt } from '../system/files.ts';
import { allRegistered, type Worktree } from './register.ts';

/** Those worth starting git for: the repository's branches have moved since the last look, or a day has passed. */
export function dueWorktrees(now: number, thorough: boolean): Worktree[] {
  return allRegistered().filter(
    (tree) => (isOld(tree) || hasEnded(tree.job)) && (thorough || mayHaveChanged(tree, now)),
  );
}

export function isOld({ job }: Worktree): boolean {
  return !existsSync(jobDir(job));
}

/** Git replaces a branch's file to move it, which shows in the folder that holds it. */
function mayHaveChanged({ commonDir, from = '', lookedAt = 0 }: Worktree, now: number): boolean {
  const marks = ['refs/heads', join('refs/heads', from), 'reftable', 'HEAD'];
  return now - lookedAt > DAY || marks.some((mark) => changedAt(join(commonDir, mark)) >= lookedAt);
}
