import { cpSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import { MINUTE, SECOND } from '../system/clock.ts';
import { messageOf } from '../system/errors.ts';
import { waitFor } from '../system/wait.ts';
import { commitUnattended } from './commit.ts';
import { git, joinZ, locate, type Repository } from './git.ts';
import { operationInProgress } from './operation.ts';
import { type RawPath, shown } from './paths.ts';
import { headOf } from './repository.ts';
import { restoreSnapshot } from './restore.ts';
import { scan } from './scan.ts';
import { withScratchIndex } from './scratch-index.ts';
import { looksSecret } from './secrets.ts';
import { snapshotOf } from './take.ts';

type Checkpoint =
  | { outcome: 'clean' }
  | { outcome: 'committed'; sha: string; leftOut: string[] }
  | { outcome: 'failed'; reason: string };

/**
 * Commits the uncommitted work around `dir`, except for untracked files that are huge or look secret.
 * On failure the index and the files are as they were. Outside git there is nothing to commit.
 */
export async function checkpoint(
  dir: string,
  message: string,
  env?: NodeJS.ProcessEnv,
  timeLimit: number = 5 * MINUTE,
): Promise<Checkpoint> {
  const repo = await locate(dir, env);
  if (!repo) return { outcome: 'clean' };
  return commitWork(repo, message, timeLimit).catch((error: unknown) => failed(messageOf(error)));
}

async function commitWork(repo: Repository, message: string, timeLimit: number): Promise<Checkpoint> {
  const operation = operationInProgress(repo);
  if (operation) return failed(`A ${operation} is in progress. Finish or abort it first.`);
  const found = await scan(repo);
  if (found.conflicted) return failed('Some files have unresolved conflicts. Resolve them first.');
  if (found.changes.length === 0) return { outcome: 'clean' };
  const index = join(repo.gitDir, 'index');
  const unlocked = (): Promise<boolean> => waitFor(() => !existsSync(`${index}.lock`), Math.min(timeLimit, 5 * SECOND));
  if (!(await unlocked())) return failed(`Another git command holds ${index}.lock. If none is running, delete it.`);

  const leftOut = new Set([
    ...found.skipped.map(({ path }) => path),
    ...found.written.filter(({ path, bytes }) => looksSecret(path, bytes)).map(({ path }) => path),
  ]);
  const untracked = found.changes.filter(({ code }) => code === '??').map(({ path }) => path);
  const added = untracked.filter((path) => !leftOut.has(path));

  return withScratchIndex(repo, async (scratch, file) => {
    // Git compares file times with the index's own to catch edits made in the same instant.
    if (existsSync(index)) cpSync(index, file, { preserveTimestamps: true });
    if (!(await stage(scratch, added))) return { outcome: 'clean' };
    const before = await snapshotOf(repo, 'before a checkpoint commit');
    const trouble = await commitUnattended(scratch, message, `${file}.log`, timeLimit);
    const sha = await headOf(repo);

    // HEAD tells more than the exit code: a post-commit hook may hang once the commit is made.
    if (sha && sha !== found.head && (!trouble || !(await hasStaged(scratch)))) {
      await unlocked();
      await git(repo, ['reset', '--quiet', '--', '.']).catch((error: unknown) => {
        throw new Error(`Committed ${sha}, but the index lags behind; run git reset. ${messageOf(error)}`);
      });
      return { outcome: 'committed', sha, leftOut: untracked.filter((path) => leftOut.has(path)).map(shown) };
    }
    const reason = trouble ?? 'git commit made no commit.';
    // If somebody else has committed meanwhile, the files are theirs now.
    if (sha !== found.head) return failed(reason);
    // A hook may have reformatted files before it refused.
    const aftermath = await restoreSnapshot(repo, before).then(
      ({ undo }) =>
        undo.name === before.name ? '' : `\nEdits made during the commit were moved to snapshot ${undo.name}.`,
      () => `\nA hook changed files; snapshot ${before.name} has them as they were.`,
    );
    return failed(reason + aftermath);
  });
}

async function stage(scratch: Repository, added: RawPath[]): Promise<boolean> {
  await git(scratch, ['add', '--update']);
  // `git add` matches every path against every other, which is quadratic.
  await git(scratch, ['update-index', '--add', '--remove', '--replace', '-z', '--stdin'], joinZ(added));
  return hasStaged(scratch);
}

async function hasStaged(scratch: Repository): Promise<boolean> {
  return (await git(scratch, ['diff', '--cached', '--raw', '--no-renames'])) !== '';
}

function failed(reason: string): Checkpoint {
  return { outcome: 'failed', reason };
}
