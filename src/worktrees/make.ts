import { existsSync, mkdirSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { excludeIn } from '../git/exclude.ts';
import { ask, git, locate, type Repository, withConfig } from '../git/git.ts';
import { TASK_TREES } from '../git/own-files.ts';
import type { Branch } from '../jobs/branch.ts';
import type { Job } from '../jobs/job.ts';
import { Failure } from '../system/errors.ts';
import { writeOnce } from '../system/files.ts';
import { hasCommit } from '../undo/graph.ts';
import { readMoves } from '../undo/moves.ts';
import { copyIncluded } from './included.ts';
import { register, registered, withWorktreeLock } from './register.ts';

type Made = Branch & Required<Pick<Branch, 'base' | 'worktree'>>;

/**
 * Runs `work` with the job's own work tree in place, if it has had one: one that has been removed is made again. No
 * sweep takes it away meanwhile.
 */
export function withWorktree<T>(job: Job, env: NodeJS.ProcessEnv, work: () => Promise<T>): Promise<T> {
  const { base, worktree } = job.branch ?? {};
  if (!job.branch || !base || !worktree) return work();
  const branch = { ...job.branch, base, worktree };
  return withWorktreeLock(worktree.path, async () => {
    await makeWorktree(job, branch, env);
    return work();
  });
}

export async function checkoutAt(top: string, env: NodeJS.ProcessEnv): Promise<Repository> {
  const repo = existsSync(top) ? await locate(top, env) : undefined;
  if (repo?.top !== top) throw new Failure(`The repository ${top} is gone. Move it back, and try again.`);
  // Hooks would run unguarded, and one that hangs or fails would cost the night.
  return withConfig(repo, { 'core.hooksPath': '/dev/null' });
}

export function tipOf(repo: Repository, branch: string): Promise<string | undefined> {
  return ask(repo, ['rev-parse', '--quiet', '--verify', `refs/heads/${branch}`]);
}

/** Each part can be repeated, and the register is written last, so a second call finishes what a crash cut short. */
async function makeWorktree(job: Job, { name, from, base, worktree }: Made, env: NodeJS.ProcessEnv): Promise<void> {
  const { path } = worktree;
  const known = existsSync(join(path, '.git')) ? registered(path) : undefined;
  if (known) return register({ ...known, job: job.id, lookedAt: undefined });

  const checkout = await checkoutAt(worktree.checkout, env);
  await hide(checkout, path);
  if (!existsSync(join(path, '.git'))) {
    // Git still lists one whose folder was deleted by hand.
    await ask(checkout, ['worktree', 'remove', '--force', '--force', path]);
    const last = readMoves(job.id)?.at(-1)?.to?.tips[`refs/heads/${name}`];
    const start = last && (await hasCommit(checkout, last)) ? last : base;
    const where = (await tipOf(checkout, name)) ? [path, name] : ['--no-track', '-b', name, path, start];
    await git(checkout, ['worktree', 'add', '--quiet', '--no-checkout', ...where]);
  }
  const tree = await checkoutAt(path, env);
  // A checkout writes the index last, so there is no work to lose without one.
  if (!existsSync(join(tree.gitDir, 'index'))) {
    rmSync(join(tree.gitDir, 'index.lock'), { force: true });
    await git(tree, ['reset', '--quiet', '--hard', '--no-recurse-submodules']);
  }
  await copyIncluded(checkout, tree);
  if (job.tree.top === path) mkdirSync(job.project, { recursive: true });
  const { commonDir } = checkout;
  register({ version: 1, ...worktree, commonDir, branch: name, from, base, job: job.id, madeAt: Date.now() });
}

/** npm does not read git's exclusions, and would publish the work trees with the package. */
async function hide(checkout: Repository, path: string): Promise<void> {
  await excludeIn(checkout, [`${TASK_TREES}*/`, join(dirname(TASK_TREES), '.npmignore')]);
  mkdirSync(dirname(path), { recursive: true });
  writeOnce(join(dirname(path), '.npmignore'), '*\n');
}
