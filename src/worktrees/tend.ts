import { existsSync } from 'node:fs';
import { messageOf } from '../system/errors.ts';
import { isUndone } from '../undo/moves.ts';
import { dueWorktrees, isOld } from './due.ts';
import { checkoutAt } from './make.ts';
import { isWorktreeLocked, register, registered, unregister, type Worktree, withWorktreeLock } from './register.ts';
import { mergedAmong, removeWorktree } from './remove.ts';

/** Removes the work trees that are merged or undone, or so old that their job has been pruned. Returns any problems. */
export async function tendWorktrees(now: number, thorough = false): Promise<string[]> {
  const due = dueWorktrees(now, thorough);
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
