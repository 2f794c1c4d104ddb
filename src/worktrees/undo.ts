import { existsSync } from 'node:fs';
import { branchCommands, lastToRun, latestOf } from '../jobs/branch.ts';
import { type Entry, readEntry } from '../jobs/store.ts';
import { fromHome } from '../system/paths.ts';
import { isUndone } from '../undo/moves.ts';
import type { Outcome } from '../undo/outcome.ts';
import { type UndoOptions, undoJob } from '../undo/undo.ts';
import { withWorktree } from './make.ts';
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
    const outcome = await undoJob(entry, options, env);
    const worktree = registered(path);
    const goes = options.dryRun ? !wasThere : isUndone(job.id);
    const stays = worktree && goes ? await removeWorktree(worktree, env) : undefined;
    if (options.dryRun || !outcome.changes) return outcome;

    const place = `Its work tree, ${fromHome(path)},`;
    const notes = [stays ? `${place} stays: ${stays}.` : goes ? `${place} is removed.` : `${place} is there.`];
    if (outcome.refs.some(({ reverted }) => reverted))
      notes.push(
        `Your checkout is as it was. If you had merged the branch, merge it again: ${branchCommands(job)?.merge}`,
      );
    return { ...outcome, notes };
  });
}
