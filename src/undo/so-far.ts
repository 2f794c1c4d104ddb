import { unfitToCommit } from '../checkpoint/left-out.ts';
import { shown } from '../git/paths.ts';
import { readStatus } from '../git/status.ts';
import type { Job } from '../jobs/job.ts';
import { repositoryOf } from '../snapshots/project.ts';
import { closed } from './close.ts';
import { changeOf, isPlainFile, netFiles, readMoves } from './moves.ts';
import { projectOf } from './same-project.ts';
import type { Doings } from './theirs.ts';

type SoFar = {
  /** What the agent ought to have committed: its own changes, less what is large or looks secret. */
  uncommitted: string[];
  /** Files that were there before the job, and that it has changed or removed. */
  altered: string[];
};

/** Over all attempts, the one under way included. Paths are from the top of the project. */
export async function workSoFar(job: Job, env: NodeJS.ProcessEnv, doings?: Doings): Promise<SoFar> {
  const project = projectOf(job, env);
  const attempts = (readMoves(job.id) ?? []).filter(({ by }) => by === 'attempt');
  const moves = await Promise.all(
    attempts.map((move) => (move.open ? closed(project, move, 'after an unattended run', doings) : move)),
  );
  const files = netFiles(moves).filter(isPlainFile);
  const altered = files.filter((file) => changeOf(file) !== 'added').map(({ path }) => shown(path));
  const repo = await repositoryOf(project);
  if (!repo) return { uncommitted: [], altered };

  // A file that the agent found uncommitted is the user's to commit, unless the agent itself had left it so.
  const own = new Set<string>();
  for (const move of moves) {
    const found = new Set(move.from?.uncommitted);
    for (const { path } of move.files) if (!found.has(path)) own.add(path);
  }
  const changed = new Set(files.map(({ path }) => path));
  const changes = (await readStatus(repo)).changes.filter(({ path }) => own.has(path) && changed.has(path));
  const unfit = await unfitToCommit(repo, changes);
  return { uncommitted: [...new Set(changes.flatMap(({ path }) => (unfit.has(path) ? [] : shown(path))))], altered };
}
