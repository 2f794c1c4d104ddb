import { existsSync } from 'node:fs';
import { branchCommands, checkoutOf, lastToRun, latestOf } from '../jobs/branch.ts';
import type { Job } from '../jobs/job.ts';
import { type Entry, readEntry } from '../jobs/store.ts';
import { fromHome } from '../system/paths.ts';
import { shellQuote } from '../system/text.ts';
import { contains } from '../undo/graph.ts';
import { isUndone } from '../undo/moves.ts';
import type { Outcome } from '../undo/outcome.ts';
import { type UndoOptions, undoJob } from '../undo/undo.ts';
import { checkoutAt, withWorktree } from './make.ts';
import { branchTips, holdsCopy } from './merged.ts';
import { registered } from './register.ts';
import { removeWorktree } from './remove.ts';

/**
 * Undoes a job together with those that it went on as. A task is undone in its own work tree, which is there for the
 * undo and goes afterwards, so the user's checkout is never touched.
 */
export async function undoWhole(named: Entry, options: UndoOptions, env = process.env): Promise<Outcome> {
  const latest = latestOf(named);
  const entry = latest.verdict ? readEntry(lastToRun(latest.job)?.id ?? named.id) : latest;
  const { job } = entry;
  const path = job?.branch?.worktree?.path;
  if (!job?.run || !entry.verdict || !path) return undoJob(entry, options, env);

  const wasThere = existsSync(path);
  return withWorktree(job, env, async () => {
    const copy = options.redo ? undefined : await describeCopy(job, env);
    const outcome = await undoJob(entry, options, env);
    const worktree = registered(path);
    const goes = options.dryRun ? !wasThere : isUndone(job.id);
    const stays = worktree && goes ? await removeWorktree(worktree, env) : undefined;
    if (!outcome.changes) return outcome;
    if (options.dryRun) return { ...outcome, notes: copy ? [copy] : [] };

    const place = `Its work tree, ${fromHome(path)},`;
    const notes = [stays ? `${place} stays: ${stays}.` : goes ? `${place} is removed.` : `${place} is there.`];
    if (copy) notes.push(copy);
    else if (outcome.refs.some(({ reverted }) => reverted))
      notes.push(
        `Your checkout is as it was. If you had merged the branch, merge it again: ${branchCommands(job)?.merge}`,
      );
    return { ...outcome, notes };
  });
}

/** Work that was squashed or rebased onto the user's branch is in commits of theirs, which no undo touches. */
async function describeCopy(job: Job, env: NodeJS.ProcessEnv): Promise<string | undefined> {
  const { name = '', from = '', base } = job.branch ?? {};
  const checkout = await checkoutAt(checkoutOf(job), env);
  const tips = await branchTips(checkout);
  const [into, head] = [tips.get(from), tips.get(name)];
  if (!into || !base || !head || (await contains(checkout, into, head))) return undefined;
  if (!(await holdsCopy(checkout, into, base, head))) return undefined;
  const revert = `git -C ${fromHome(checkout.top, shellQuote)} revert --no-commit ${base.slice(0, 12)}..${head.slice(0, 12)}`;
  return `${from} keeps the copy of this work that you merged. To stage its reverse there: ${revert}`;
}
