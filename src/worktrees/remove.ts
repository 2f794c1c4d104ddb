import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { openSessions } from '../claude/sessions/registry.ts';
import { ask, type Repository } from '../git/git.ts';
import { AGENT_LOG } from '../git/own-files.ts';
import { lookAt } from '../git/paths.ts';
import { liveJobs } from '../jobs/store.ts';
import { redact } from '../secrets/redact.ts';
import { jobDir, jobFile } from '../state/paths.ts';
import { readText, writeAtomic } from '../system/files.ts';
import { isWithin } from '../system/paths.ts';
import { checkoutAt, tipOf } from './make.ts';
import { branchTips, holdsCopy } from './merged.ts';
import { unregister, type Worktree } from './register.ts';
import { unsavedIn } from './unsaved.ts';

/**
 * Removes a work tree, and its branch if that has no commits of its own. Returns why it has to stay instead. The caller
 * holds its lock.
 */
export async function removeWorktree(worktree: Worktree, env: NodeJS.ProcessEnv): Promise<string | undefined> {
  const { path, branch, base } = worktree;
  const checkout = await checkoutAt(worktree.checkout, env);
  if (existsSync(path)) {
    const user = userOf(path);
    if (user) return user;
    const tree = await checkoutAt(path, env);
    if (existsSync(join(tree.gitDir, 'locked'))) return 'it is locked';
    const unsaved = await unsavedIn(tree, worktree);
    if (unsaved) return `it holds ${unsaved}`;
    keepLog(worktree);
  }
  // Without --force git looks once more for uncommitted work, and refuses a tree with a submodule checked out.
  await ask(checkout, ['worktree', 'remove', path]);
  if (existsSync(path)) return 'git will not remove it';
  if ((await tipOf(checkout, branch)) === base) await ask(checkout, ['branch', '-D', branch]);
  unregister(path);
  return undefined;
}

/** Of these work trees of one checkout, those whose work is all on the branch that they started from. */
export async function mergedAmong(checkout: Repository, trees: Worktree[]): Promise<Worktree[]> {
  const tips = await branchTips(checkout);
  const merged: Worktree[] = [];
  for (const from of new Set(trees.map((tree) => tree.from))) {
    const into = tips.get(from ?? '') ?? (await ask(checkout, ['rev-parse', '--verify', 'HEAD']));
    if (!into) continue;
    const ancestors = await branchTips(checkout, into);
    const isMerged = async ({ branch, base }: Worktree): Promise<boolean> => {
      const tip = tips.get(branch) ?? base;
      // A branch with no commits counts as merged for git, but its task may be waiting for a reply.
      return tip !== base && (ancestors.has(branch) || holdsCopy(checkout, into, base, tip));
    };
    const alike = trees.filter((tree) => tree.from === from);
    const answers = await Promise.all(alike.map(isMerged));
    merged.push(...alike.filter((_, index) => answers[index]));
  }
  return merged;
}

function userOf(path: string): string | undefined {
  if (isWithin(process.cwd(), path)) return 'you are in it';
  if (openSessions().some(({ cwd }) => isWithin(cwd, path))) return 'a session is open in it';
  const job = liveJobs().find(({ project }) => isWithin(project, path));
  return job && `job ${job.id} needs it`;
}

function keepLog({ path, job }: Worktree): void {
  const log = lookAt(path, AGENT_LOG)?.isFile() && readText(join(path, AGENT_LOG));
  if (log && existsSync(jobDir(job))) writeAtomic(jobFile(job, 'agent-log.md'), redact(log));
}
