import { fromHome } from '../system/paths.ts';
import { shellQuote } from '../system/text.ts';
import { currentSession, type Job } from './job.ts';
import { entryOfSession } from './session-job.ts';
import { type Entry, jobIds, readEntry } from './store.ts';

export type Branch = NonNullable<Job['branch']>;

export function ownBranchName(id: string): string {
  return `overtime-${id}`;
}

/** Where the user works, also for a task that has a work tree of its own. */
export function checkoutOf({ branch, tree }: Job): string {
  return branch?.worktree?.checkout ?? tree.top;
}

/** Until its first attempt a task's record names the user's checkout, but what goes on there is not its concern. */
export function awaitsWorktree({ branch, tree }: Job): boolean {
  return branch?.worktree !== undefined && branch.worktree.path !== tree.top;
}

/**
 * They work from any folder, and after the work tree has gone. Undefined until the branch is made. `strayedTo` is where
 * the work lies instead.
 */
export function branchCommands(job: Job, strayedTo?: string): { review: string; merge: string } | undefined {
  if (!job.branch?.base) return undefined;
  const { from, base, worktree } = job.branch;
  const name = strayedTo ?? job.branch.name;
  const git = `git -C ${fromHome(checkoutOf(job), shellQuote)}`;
  // A resumed session's branch is the one that is checked out.
  const back = worktree || !from ? '' : `${git} switch ${shellQuote(from)} && `;
  return {
    review: `${git} log -p ${base.slice(0, 12)}..${shellQuote(name)}`,
    merge: `${back}${git} merge ${shellQuote(name)}`,
  };
}

/** The job that this one has become through `start` and `reply`, or itself. */
export function latestOf(entry: Entry): Entry {
  let later = entry.job && entryOfSession(currentSession(entry.job).id);
  while (later && later.job?.continues !== entry.id) later = later.id === entry.id ? undefined : earlierOf(later.job);
  return later ? latestOf(later) : entry;
}

/** The job itself, or the nearest that it goes on from, that has had a run. */
export function lastToRun(job: Job | undefined): Job | undefined {
  return !job || job.run ? job : lastToRun(earlierOf(job)?.job);
}

/** The job that this one goes on from, unless that has been pruned. */
function earlierOf(job: Job | undefined): Entry | undefined {
  return job?.continues && jobIds().includes(job.continues) ? readEntry(job.continues) : undefined;
}
