import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { hasEnded } from '../jobs/store.ts';
import { jobDir } from '../state/paths.ts';
import { DAY } from '../system/clock.ts';
import { messageOf } from '../system/errors.ts';
import { changedAt } from '../system/files.ts';
import {
  allRegistered,
  isWorktreeLocked,
  register,
  registered,
  unregister,
  type Worktree,
  withWorktreeLock,
} from './register.ts';

/**
 * Removes the work trees that are merged or undone, or so old that their job has been pruned. It starts git only for a
 * repository whose branches have moved since the last look, or once a day. Returns any problems.
 */
export async function tendWorktrees(now: number, thorough = false): Promise<string[]> {
  const due = allRegistered().filter(
    (tree) => (isOld(tree) || hasEnded(tree.job)) && (thorough || mayHaveChanged(tree, now)),
  );
  const problems: string[] = [];
  for (const checkout of new Set(due.map((tree) => tree.checkout))) {
    const trees = due.filter((tree) => tree.checkout === checkout);
    try {
      // A repository that is away, as on a disk that is not mounted, may be back before its jobs are old.
      if (existsSync(checkout)) await tendCheckout(checkout, trees, now);
      else for (const { path } of trees.filter(isOld)) unregister(path);
    } catch (error) {
      problems.push(`The work trees of ${checkout}: ${messageOf(error)}`);
    }
  }
  return problems;
}

async function tendCheckout(top: string, trees: Worktree[], now: number): Promise<void> {
  const [{ checkoutAt }, { mergedAmong, removeWorktree }, { isUndone }] = await Promise.all([
    import('./make.ts'),
    import('./remove.ts'),
    import('../undo/moves.ts'),
  ]);
  const merged = await mergedAmong(await checkoutAt(top, process.env), trees);
  for (const tree of trees) {
    const look = async (): Promise<void> => {
      if (registered(tree.path)?.job !== tree.job) return;
      register({ ...tree, lookedAt: now }, false);
      if (merged.includes(tree) || isOld(tree) || isUndone(tree.job)) await removeWorktree(tree, process.env);
    };
    if (!isWorktreeLocked(tree.path)) await withWorktreeLock(tree.path, look);
  }
}

function isOld({ job }: Worktree): boolean {
  return !existsSync(jobDir(job));
}

/** Git replaces a branch's file to move it, which shows in the folder that holds it. */
function mayHaveChanged({ commonDir, from = '', lookedAt = 0 }: Worktree, now: number): boolean {
  const marks = ['refs/heads', join('refs/heads', from), 'reftable', 'HEAD'];
  return now - lookedAt > DAY || marks.some((mark) => changedAt(join(commonDir, mark)) >= lookedAt);
}
