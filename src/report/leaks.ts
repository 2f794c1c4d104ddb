import { type Leak, leaksIn } from '../checkpoint/leaks.ts';
import type { Repository } from '../git/git.ts';
import type { Job } from '../jobs/job.ts';
import { repositoryOf } from '../snapshots/project.ts';
import { someOf } from '../system/text.ts';
import { withEnd } from '../undo/close.ts';
import { isWork, type Move } from '../undo/moves.ts';
import { readPosition } from '../undo/position.ts';
import { knownMoves } from '../undo/record.ts';
import { projectOf } from '../undo/same-project.ts';

/** The secrets in the commits of a job that has ended, its checkpoint included. */
export async function leaksOf(job: Job): Promise<Leak[]> {
  const project = projectOf(job);
  const repo = await repositoryOf(project);
  if (!repo) return [];
  return leaksIn(repo, commitsIn(await withEnds(repo, (await knownMoves(job, project)).filter(isWork), false)));
}

/** Said before all else, since the next push would publish it. */
export function leakWarning(leaks: Leak[] = []): string | undefined {
  if (leaks.length === 0) return undefined;
  const named = leaks.map(({ sha, path }) => `${path} in ${sha.slice(0, 7)}`);
  return `A secret may have been committed: ${someOf(named, 3)}. Remove it from history before you push.`;
}

/** The moves, with the commits of one that is under way or was killed. */
export function withEnds(repo: Repository, moves: Move[], running: boolean): Promise<Move[]> {
  const ended = async (move: Move): Promise<Move> => {
    if (!move.open) return move;
    return withEnd(repo, running ? { ...move, to: undefined, until: Infinity } : move, await readPosition(repo));
  };
  return Promise.all(moves.map(ended));
}

/** Oldest first. */
export function commitsIn(moves: Move[]): string[] {
  return moves.flatMap(({ commits }) => commits.toReversed());
}
