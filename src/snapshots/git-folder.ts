import { ask, git, type Repository } from '../git/git.ts';
import { lookAt } from '../git/paths.ts';
import { applyChanges } from './apply.ts';
import { itemsIn } from './differences.ts';
import { type Project, repositoryOf } from './project.ts';
import { stage, stagedIn } from './staged.ts';
import { readBlobs } from './store/objects.ts';
import { type Snapshot, storeOf } from './store.ts';

/**
 * Brings back the project's own git folder if it is gone or broken, or else just its objects if a commit that the
 * snapshot's refs named is. Only adds files. Returns whether it did.
 */
export async function recoverGitFolder({ top, env }: Project, snapshot: Snapshot): Promise<boolean> {
  if (!snapshot.head && !snapshot.branch) return false;
  const project = { top, env };
  const repo = await repositoryOf(project);
  if (repo && !(await hasLostCommits(repo, snapshot))) return false;

  const wanted = repo ? /^\.git\/objects\// : /^\.git(\/|$)/;
  const lost = (await itemsIn(project, snapshot, ['.git'])).filter(
    ({ path }) => wanted.test(path) && !lookAt(top, path),
  );
  await applyChanges(project, lost);
  const revived = repo ? undefined : await repositoryOf(project);
  if (revived && !lookAt(revived.gitDir, 'index')) {
    await ask(revived, ['read-tree', 'HEAD']);
    await stage(revived, snapshot, await stagedIn(project, snapshot));
  }
  return lost.length > 0;
}

async function hasLostCommits(repo: Repository, snapshot: Snapshot): Promise<boolean> {
  const refs = await itemsIn(repo, snapshot, ['.git/refs', '.git/packed-refs', '.git/logs/refs/stash']);
  const items = refs.map(({ to }) => to);
  let text = snapshot.head ?? '';
  for await (const [, bytes] of readBlobs(storeOf(repo), items)) text += `\n${bytes}`;
  const tips = (text.match(/\b(?!0+\b)([0-9a-f]{40}|[0-9a-f]{64})\b/g) ?? []).map((oid) => `${oid}\n`);
  return /missing$/m.test(await git(repo, ['cat-file', '--batch-check'], tips.join('')));
}
