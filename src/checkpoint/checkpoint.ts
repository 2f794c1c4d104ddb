import { cpSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import { git, joinZ, locate, type Repository } from '../git/git.ts';
import { operationInProgress } from '../git/operation.ts';
import { type RawPath, shown } from '../git/paths.ts';
import { headOf } from '../git/repository.ts';
import { withScratchIndex } from '../git/scratch-index.ts';
import { type Change, readStatus } from '../git/status.ts';
import { restoreSnapshot } from '../snapshots/restore.ts';
import { snapshotOf } from '../snapshots/take.ts';
import { MINUTE, SECOND } from '../system/clock.ts';
import { messageOf } from '../system/errors.ts';
import { waitFor } from '../system/wait.ts';
import { commitUnattended } from './commit.ts';
import { unfitToCommit } from './left-out.ts';

type Checkpoint =
  | { outcome: 'clean' }
  | { outcome: 'committed'; sha: string; leftOut: string[] }
  | { outcome: 'failed'; reason: string };

/**
 * Commits the uncommitted work around `dir`, except for what is large or looks secret, which is left unstaged.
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
  const operation = await operationInProgress(repo);
  if (operation) return failed(`A ${operation} is in progress. Finish or abort it first.`);
  const found = await readStatus(repo);
  if (found.conflicted) return failed('Some files have unresolved conflicts. Resolve them first.');
  if (found.changes.length === 0) return { outcome: 'clean' };
  const index = join(repo.gitDir, 'index');
  const unlocked = (): Promise<boolean> => waitFor(() => !existsSync(`${index}.lock`), Math.min(timeLimit, 5 * SECOND));
  if (!(await unlocked())) return failed(`Another git command holds ${index}.lock. If none is running, delete it.`);

  const leftOut = await unfitToCommit(repo, found.changes);
  return withScratchIndex(repo, async (scratch, file) => {
    // Git compares file times with the index's own to catch edits made in the same instant.
    if (existsSync(index)) cpSync(index, file, { preserveTimestamps: true });
    const fit = await stage(scratch, found.changes, leftOut);
    if (!fit && !found.changes.some(({ code }) => !/^[ ?]/.test(code))) return { outcome: 'clean' };
    const before = await snapshotOf(repo, 'before a checkpoint commit');
    if (!fit) {
      // A secret that stayed staged would go into the agent's first commit.
      await git(repo, ['reset', '--quiet', '--', '.']);
      return { outcome: 'clean' };
    }
    const trouble = await commitUnattended(scratch, message, `${file}.log`, timeLimit);
    const sha = await headOf(repo);

    // HEAD tells more than the exit code: a post-commit hook may hang once the commit is made.
    if (sha && sha !== found.head && (!trouble || !(await hasStaged(scratch)))) {
      await unlocked();
      await git(repo, ['reset', '--quiet', '--', '.']).catch((error: unknown) => {
        throw new Error(`Committed ${sha}, but the index lags behind; run git reset. ${messageOf(error)}`);
      });
      return { outcome: 'committed', sha, leftOut: [...leftOut].sort().map(shown) };
    }
    const reason = trouble ?? 'git commit made no commit.';
    // If somebody else has committed meanwhile, the files are theirs now.
    if (sha !== found.head) return failed(reason);
    // A hook may have reformatted files before it refused. Ignored ones are more likely a running server's data.
    const aftermath = await restoreSnapshot(repo, before, { keepIgnored: true }).then(
      ({ undo, written, removed }) =>
        written.length + removed.length === 0
          ? ''
          : `\nEdits made during the commit were moved to snapshot ${undo.name}.`,
      () => `\nA hook changed files; snapshot ${before.name} has them as they were.`,
    );
    return failed(reason + aftermath);
  });
}

async function stage(scratch: Repository, changes: Change[], leftOut: Set<RawPath>): Promise<boolean> {
  // What is gone goes first, for a file that has become a folder or the reverse. What is left out goes back to HEAD's.
  const entries = changes.flatMap(({ path, committed, staged, diskMode }) => {
    const known = staged ?? committed;
    if (!known || (diskMode !== 'absent' && !leftOut.has(path))) return [];
    const { mode, oid } = diskMode !== 'absent' && committed ? committed : { ...known, mode: '0' };
    return [`${mode} ${oid}\t${path}`];
  });
  await git(scratch, ['update-index', '-z', '--index-info'], joinZ(entries));
  const present = changes.filter(({ path, diskMode }) => diskMode !== 'absent' && !leftOut.has(path));
  // `git add` matches every path against every other, which is quadratic.
  const add = ['update-index', '--add', '--remove', '--replace', '-z', '--stdin'];
  await git(scratch, add, joinZ(present.map(({ path }) => path)));
  return hasStaged(scratch);
}

async function hasStaged(scratch: Repository): Promise<boolean> {
  return (await git(scratch, ['diff', '--cached', '--raw', '--no-renames'])) !== '';
}

function failed(reason: string): Checkpoint {
  return { outcome: 'failed', reason };
}
