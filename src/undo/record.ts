import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { isHomeOrAbove } from '../git/git.ts';
import { shown } from '../git/paths.ts';
import { recordEvent } from '../jobs/events.ts';
import type { Job } from '../jobs/job.ts';
import { applyChanges } from '../snapshots/apply.ts';
import { type Project, repositoryOf } from '../snapshots/project.ts';
import { claudeDataIn } from '../snapshots/store/left-out.ts';
import { findSnapshot } from '../snapshots/store.ts';
import { snapshotOf } from '../snapshots/take.ts';
import { messageOf } from '../system/errors.ts';
import { fromHome } from '../system/paths.ts';
import { addedFolders, addedKey, withoutProject } from './added.ts';
import { closed, closedLate } from './close.ts';
import {
  aliveUntil,
  foldersWithMoves,
  isWork,
  lastUndoIn,
  type Move,
  markAlive,
  PULSE,
  readMoves,
  saveMoves,
} from './moves.ts';
import { headIn, readPosition } from './position.ts';
import { releasedMoves } from './released.ts';
import { projectOf } from './same-project.ts';
import type { Doings } from './theirs.ts';

const REASONS = { checkpoint: 'a checkpoint commit', attempt: 'an unattended run' };

/** It is given what no snapshot holds, as absolute paths. A folder that has none is named as a whole. It may fill `doings`. */
type Work<T> = (unsaved: string[], doings: Doings) => Promise<T>;

/** Runs `work`, and notes where the project and the added folders stood before and after, for `undo` to take back just that. */
export function recordMove<T>(job: Job, by: keyof typeof REASONS, env: NodeJS.ProcessEnv, work: Work<T>): Promise<T> {
  const own = projectOf(job, env);
  const doings: Doings = { lulls: [], words: new Set() };
  const within = ([top, ...rest]: string[], unsaved: string[]): Promise<T> =>
    top
      ? recordIn(job, { ...own, top }, by, doings, (more) => within(rest, [...unsaved, ...more]))
      : work(unsaved, doings);
  return within([own.top, ...(by === 'attempt' ? addedFolders(job, env) : [])], []);
}

async function recordIn<T>(
  job: Job,
  project: Project,
  by: keyof typeof REASONS,
  doings: Doings,
  work: (unsaved: string[]) => Promise<T>,
): Promise<T> {
  const { top, env } = project;
  const added = addedKey(job, project);
  if (isHomeOrAbove(top, env)) return work([top]);
  const before = await snapshotOf(project, `before ${REASONS[by]}`).catch((error: unknown) => {
    if (added) recordEvent(job.id, { type: 'warning', text: `${fromHome(top)} has no snapshot: ${messageOf(error)}` });
    // Otherwise the user was told at bedtime that there would be none.
    else if (!job.tree.noSnapshot) throw error;
  });
  if (!before) return work([top]);
  const earlier = await settledMoves(job, project, (job.run?.attempts ?? 1) - 1);
  const repo = await repositoryOf(project);
  const from = repo && (await readPosition(repo));
  const move: Move = { by, at: Date.now(), before: before.name, from, commits: [], files: [], open: true };
  saveMoves(job.id, [...earlier, move], added);

  const pulse = setInterval(() => {
    try {
      markAlive(job.id, added);
    } catch {
      // A missed beat only leaves more to the user after a crash.
    }
  }, PULSE).unref();
  try {
    return await work([...before.skipped, ...claudeDataIn(project).map(shown)].map((path) => join(top, path)));
  } finally {
    try {
      const done = await closed(project, move, `after ${REASONS[by]}`, doings);
      saveMoves(job.id, [...earlier, withoutProject(job, project, done)], added);
    } catch (error) {
      // The move stays open, and is closed like one that was killed.
      recordEvent(job.id, { type: 'warning', text: `The snapshot after ${REASONS[by]} failed: ${messageOf(error)}` });
    } finally {
      clearInterval(pulse);
    }
  }
}

/** A job that goes on from an earlier one starts with what that one did, so that one report and one undo cover both. */
export async function inheritMoves(job: Job, earlier: Job, env: NodeJS.ProcessEnv): Promise<void> {
  if (readMoves(job.id) || earlier.tree.top !== job.tree.top) return;
  for (const project of [...addedProjects(earlier, env), projectOf(earlier, env)]) {
    const moves = await settledMoves(earlier, project);
    const standing = moves.slice(lastUndoIn(moves) + 1).filter(isWork);
    if (standing.length > 0) saveMoves(job.id, standing, addedKey(job, project));
  }
}

/** The added folders that the job has moves in, and that are still there. */
export function addedProjects(job: Job, env: NodeJS.ProcessEnv): Project[] {
  return foldersWithMoves(job.id).flatMap((top) => (existsSync(top) ? { ...projectOf(job, env), top } : []));
}

/** After a crash. What a commit hook had done to the files by then is put back, or it would pass for the user's work. */
export async function closeAbandonedMove(job: Job, env: NodeJS.ProcessEnv): Promise<void> {
  for (const added of addedProjects(job, env)) await settledMoves(job, added);
  if (!readMoves(job.id)?.at(-1)?.open) return;
  const project = projectOf(job, env);
  const moves = await settledMoves(job, project);
  const last = moves.at(-1);
  if (last?.by !== 'checkpoint' || headIn(last.from) !== headIn(last.to)) return;
  // Ignored files are more likely a running server's data.
  const edited = last.files.filter(({ ignored }) => !ignored);
  if (edited.length > 0) {
    const { name } = await snapshotOf(project, 'a commit hook was killed');
    await applyChanges(
      project,
      edited.map(({ path, from }) => ({ path, to: from })),
    );
    recordEvent(job.id, {
      type: 'warning',
      text: `A commit hook was killed. Its edits were moved to snapshot ${name}.`,
    });
  }
  saveMoves(job.id, moves.slice(0, -1));
}

/** The job's moves as they are known without looking at the files, so the last may be open. */
export async function knownMoves(job: Job, project: Project, attempts = job.run?.attempts ?? 0): Promise<Move[]> {
  const added = addedKey(job, project);
  const moves = readMoves(job.id, added) ?? (added ? [] : await releasedMoves(job, project, attempts));
  return moves.map((move) => (move.open ? { ...move, until: move.until ?? aliveUntil(job.id, added) } : move));
}

/** The moves of a job that is not at work, with one that was killed brought to its end. */
export async function settledMoves(job: Job, project: Project, attempts?: number): Promise<Move[]> {
  const moves = await knownMoves(job, project, attempts);
  const last = moves.at(-1);
  if (!last?.open || last.by === 'undo' || last.by === 'redo') return moves;
  // Release 0.1.1 pruned the snapshots of jobs that it kept.
  if (!findSnapshot(project, last.before)) return [];
  const settled = [...moves.slice(0, -1), withoutProject(job, project, await closedLate(project, last))];
  saveMoves(job.id, settled, addedKey(job, project));
  return settled;
}
