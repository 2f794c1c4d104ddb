import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { git, type Repository } from '../git/git.ts';
import { recoverGitFolder } from '../snapshots/git-folder.ts';
import { type Project, repositoryOf } from '../snapshots/project.ts';
import { snapshotOf } from '../snapshots/take.ts';
import { SECOND } from '../system/clock.ts';
import { Failure } from '../system/errors.ts';
import { waitFor } from '../system/wait.ts';
import { snapshotNamed } from './close.ts';
import { knows } from './graph.ts';
import type { Move } from './moves.ts';
import type { Present } from './plan.ts';
import { type Position, readPosition } from './position.ts';

/** Saves the project as it stands, and makes sure that git has all that `moves` need. Throws if git is not free. */
export async function readPresent(project: Project, moves: Move[], by: Move['by'], dryRun = false): Promise<Present> {
  const last = moves.at(-1);
  let repo = await repositoryOf(project);
  const removedIn = moves.findLast(({ from, to }) => from && !to);
  if (!repo && removedIn && !last?.to && !dryRun) {
    await recoverGitFolder(project, snapshotNamed(project, removedIn.before));
    repo = await repositoryOf(project);
  }
  if (repo) await recoverCommits(repo, moves);

  const [snapshot, position] = await Promise.all([
    snapshotOf(project, `before ${by === 'undo' ? 'an undo' : 'a redo'}`),
    repo && readPosition(repo),
  ]);
  if (repo && position) {
    const leftByJob = last?.open ? last.from?.midway : last?.to?.midway;
    if (position.midway && position.midway !== leftByJob) {
      throw new Failure(`Nothing was changed. A ${position.midway} is in progress. Finish or abort it first.`);
    }
    const lock = join(repo.gitDir, 'index.lock');
    if (!(await waitFor(() => !existsSync(lock), 2 * SECOND))) {
      throw new Failure(`Nothing was changed. Another git command holds ${lock}. If none is running, delete it.`);
    }
  }
  return { project, snapshot, repo, position };
}

/** `git gc` deletes the commits that an undo or the job took off their branch. */
async function recoverCommits(repo: Repository, moves: Move[]): Promise<void> {
  const saved = moves.flatMap(({ before, from, after, to }) => [
    { name: before, position: from },
    { name: after, position: to },
  ]);
  const positions = saved.flatMap(({ position }) => position ?? []);
  const missing = await missingFrom(repo, positions.flatMap(commitsIn));
  if (missing.size === 0) return;
  if (!(await Promise.all(positions.map((position) => knows(repo, position)))).includes(true)) {
    throw new Failure(
      `Nothing was changed. Another repository now lies at ${repo.top}. Move the job's own back there.`,
    );
  }
  for (const { name, position } of saved) {
    if (name && position && commitsIn(position).some((sha) => missing.has(sha))) {
      await recoverGitFolder(repo, snapshotNamed(repo, name));
    }
  }
}

function commitsIn({ tips, stash }: Position): string[] {
  return [...Object.values(tips), ...stash.map(({ sha }) => sha)];
}

async function missingFrom(repo: Repository, shas: string[]): Promise<Set<string>> {
  const answers = await git(repo, ['cat-file', '--batch-check'], [...new Set(shas)].map((sha) => `${sha}\n`).join(''));
  return new Set(answers.match(/^\w+(?= missing$)/gm));
}
