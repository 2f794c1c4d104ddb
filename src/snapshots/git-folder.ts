import { applyChanges } from './apply.ts';
import { itemsIn } from './differences.ts';
import { ask } from './git.ts';
import { lookAt } from './paths.ts';
import { type Project, repositoryOf } from './project.ts';
import { stage, stagedIn } from './staged.ts';
import type { Snapshot } from './store.ts';

/**
 * Brings back the project's own git folder if it is gone or broken, or else just its objects if the snapshot's commit
 * is. Only adds files. Returns whether it did.
 */
export async function recoverGitFolder({ top, env }: Project, snapshot: Snapshot): Promise<boolean> {
  if (!snapshot.head && !snapshot.branch) return false;
  const project = { top, env };
  const repo = await repositoryOf(project);
  if (repo && (!snapshot.head || (await ask(repo, ['cat-file', '-e', snapshot.head])) !== undefined)) return false;

  const wanted = repo ? /^\.git\/objects\// : /^\.git(\/|$)/;
  const lost = (await itemsIn(project, snapshot)).filter(({ path }) => wanted.test(path) && !lookAt(top, path));
  await applyChanges(project, lost);
  const revived = repo ? undefined : await repositoryOf(project);
  if (revived && !lookAt(revived.gitDir, 'index')) {
    await ask(revived, ['read-tree', 'HEAD']);
    await stage(revived, snapshot, await stagedIn(project, snapshot));
  }
  return lost.length > 0;
}
