import { mkdirSync } from 'node:fs';
import { join, relative } from 'node:path';
import { ask, git, type Repository } from '../git/git.ts';
import { inspect } from '../git/repository.ts';
import { awaitsWorktree, type Branch } from '../jobs/branch.ts';
import type { Job } from '../jobs/job.ts';
import { saveJob } from '../jobs/store.ts';
import { snapshotOf } from '../snapshots/take.ts';
import { Failure } from '../system/errors.ts';
import { hasCommit } from '../undo/graph.ts';
import { isUndone } from '../undo/moves.ts';
import { checkoutAt, tipOf, withWorktree } from './make.ts';

/** Makes a task's work tree, and returns the job as it works there. `after` is the job that it builds on. */
export async function enterWorktree(job: Job, env: NodeJS.ProcessEnv, after?: Job): Promise<Job> {
  const { branch } = job;
  if (!branch?.worktree || job.run) return job;
  const { path } = branch.worktree;
  const checkout = await checkoutAt(branch.worktree.checkout, env);
  // The run can write to the repository's git folder, which lies in the checkout and so in no snapshot of the tree.
  if (!job.tree.noSnapshot) await snapshotOf(checkout, 'before a task in a work tree');
  if (!awaitsWorktree(job)) return withWorktree(job, env, async () => job);

  const based = { ...job, branch: { ...branch, base: branch.base ?? (await baseOf(checkout, job, branch, after)) } };
  // From here on a branch of that name is the job's own.
  saveJob(based);
  return withWorktree(based, env, async () => {
    const project = join(path, relative(job.tree.top, job.project));
    mkdirSync(project, { recursive: true });
    const tree = { top: path, git: true, ...(await inspect(path, env)), at: Date.now() };
    const entered = { ...based, project, tree };
    saveJob(entered);
    return entered;
  });
}

/** Puts a resumed session's checkout on the job's branch, with its files as they are. */
export async function switchToBranch(job: Job, env: NodeJS.ProcessEnv): Promise<Job> {
  const { branch, tree } = job;
  if (!branch || branch.worktree) return job;
  const [repo, now] = await Promise.all([checkoutAt(tree.top, env), inspect(tree.top, env)]);
  if (now?.branch !== branch.name) {
    await confirmFree(repo, branch);
    await git(repo, ['switch', '--quiet', '--no-track', '--create', branch.name]);
  }
  const from = now?.branch === branch.name ? branch.from : now?.branch;
  return {
    ...job,
    branch: { ...branch, from, base: branch.base ?? now?.head },
    tree: { ...tree, branch: branch.name, at: Date.now() },
  };
}

/** Takes back `switchToBranch` for a job that will not run after all. `before` is the job as it was. */
export async function switchBack(before: Job, { branch, tree }: Job, env: NodeJS.ProcessEnv): Promise<void> {
  if (!branch || branch.worktree || before.branch?.base) return;
  const repo = await checkoutAt(tree.top, env);
  await ask(repo, ['switch', '--quiet', ...(branch.from ? [branch.from] : ['--detach'])]);
  await ask(repo, ['branch', '--delete', branch.name]);
}

/** A task that followed it would bring back the work that the user has thrown away. */
export function refuseUndone({ id }: Job): void {
  if (isUndone(id))
    throw new Failure(`It builds on job ${id}, which is undone. To bring that back: overtime-ctl undo ${id} --redo`);
}

/** The user's branch as it is now, so that what they committed after adding the task is in it. */
async function baseOf(repo: Repository, job: Job, branch: Branch, after: Job | undefined): Promise<string> {
  await confirmFree(repo, branch);
  if (after) refuseUndone(after);
  // A job of another repository has no commit in this one.
  const earlier = after?.tree.head && (await hasCommit(repo, after.tree.head)) ? after.tree : undefined;
  const { branch: name, head } = earlier ?? job.tree;
  const known = head && (await hasCommit(repo, head)) ? head : undefined;
  const base = known && ((name && (await tipOf(repo, name))) || known);
  if (base) return base;
  throw new Failure(`Another repository now lies at ${repo.top}, so nothing was run. Add the task again.`);
}

async function confirmFree(repo: Repository, { name }: Branch): Promise<void> {
  if (await tipOf(repo, name))
    throw new Failure(`A branch ${name} has been made since, so nothing was run. Rename it, and start the job again.`);
}
