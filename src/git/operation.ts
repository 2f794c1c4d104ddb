import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { ask, git, type Repository } from './git.ts';

/** The mark that each leaves in git's folder, and the command that forgets it without touching a file. */
const OPERATIONS = [
  { mark: 'rebase-merge', name: 'rebase', quit: ['rebase', '--quit'] },
  { mark: 'rebase-apply/applying', name: 'patch series (git am)', quit: ['am', '--quit'] },
  { mark: 'rebase-apply', name: 'rebase', quit: ['rebase', '--quit'] },
  { mark: 'MERGE_HEAD', name: 'merge', quit: ['merge', '--quit'] },
  // Refs, which a reftable repository does not keep as files.
  { mark: 'CHERRY_PICK_HEAD', isRef: true, name: 'cherry-pick', quit: ['cherry-pick', '--quit'] },
  { mark: 'REVERT_HEAD', isRef: true, name: 'revert', quit: ['revert', '--quit'] },
  { mark: 'sequencer', name: 'cherry-pick or revert', quit: ['cherry-pick', '--quit'] },
  { mark: 'BISECT_LOG', name: 'bisect', quit: ['bisect', 'reset', 'HEAD'] },
];

/** The git operation that somebody is in the middle of, if any. */
export async function operationInProgress(repo: Repository): Promise<string | undefined> {
  return (await find(repo))?.name;
}

export async function quitOperation(repo: Repository): Promise<void> {
  const operation = await find(repo);
  if (operation) await git(repo, operation.quit);
}

async function find(repo: Repository): Promise<(typeof OPERATIONS)[number] | undefined> {
  const marked = await Promise.all(
    OPERATIONS.map(({ mark, isRef }) =>
      isRef ? ask(repo, ['rev-parse', '--quiet', '--verify', mark]) : existsSync(join(repo.gitDir, mark)),
    ),
  );
  return OPERATIONS.find((_, index) => marked[index]);
}
