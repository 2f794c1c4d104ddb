import { awaitsWorktree } from '../jobs/branch.ts';
import type { Job } from '../jobs/job.ts';
import { fromHome } from '../system/paths.ts';

/** For the reply before bedtime. `after` is the job whose branch it starts from. */
export function describeBranch(job: Job, after?: string): string | undefined {
  if (!job.branch) return undefined;
  const { name, from = 'HEAD', base, worktree } = job.branch;
  const start = base ? '' : `, from ${after ? `the branch of job ${after}` : from}`;
  if (!worktree) return `${name}${start}.${base ? '' : ' Your checkout is switched to it when the run starts.'}`;
  return `${name}${start}, in ${fromHome(worktree.path)}.${awaitsWorktree(job) ? ' Your checkout stays as it is.' : ''}`;
}

/** For the agent. */
export function branchRule({ branch }: Job): string | undefined {
  if (!branch) return undefined;
  const stay = `Stay on the branch ${branch.name}, and move no other. The user will review and merge it.`;
  if (!branch.worktree) return stay;
  return `${stay} This is a work tree of your own, which began without ignored files: install the project's dependencies here if you need them. Change nothing in the user's checkout, ${branch.worktree.checkout}, outside it. Do not use git stash, which the two share.`;
}
