import { isHomeOrAbove } from '../git/git.ts';
import { recordEvent } from '../jobs/events.ts';
import type { Job } from '../jobs/job.ts';
import { applyChanges } from '../snapshots/apply.ts';
import { type Project, repositoryOf } from '../snapshots/project.ts';
import { findSnapshot } from '../snapshots/store.ts';
import { snapshotOf } from '../snapshots/take.ts';
import { messageOf } from '../system/errors.ts';
import { closed, closedLate } from './close.ts';
import { aliveUntil, isWork, lastUndoIn, type Move, markAlive, PULSE, readMoves, saveMoves } from './moves.ts';
import { headIn, readPosition } from './position.ts';
import { releasedMoves } from './released.ts';
import { projectOf } from './same-project.ts';

const REASONS = { checkpoint: 'a checkpoint commit', attempt: 'an unattended run' };

/** Runs `work`, and notes where the project stood before and after, so that `undo` can take back just that. */
export async function recordMove<T>(
  job: Job,
  by: 'checkpoint' | 'attempt',
  env: NodeJS.ProcessEnv,
  work: () => Promise<T>,
): Promise<T> {
  const project = projectOf(job, env);
  if (isHomeOrAbove(project.top, env)) return work();
  const before = await snapshotOf(project, `before ${REASONS[by]}`).catch((error: unknown) => {
    // The user was told at bedtime that there would be none.
    if (!job.tree.noSnapshot) throw error;
  });
  if (!before) return work();
  const earlier = await settledMoves(job, project, (job.run?.attempts ?? 1) - 1);
  const repo = await repositoryOf(project);
  const from = repo && (await readPosition(repo));
  const move: Move = { by, at: Date.now(), before: before.name, from, commits: [], files: [], open: true };
  saveMoves(job.id, [...earlier, move]);

  const pulse = setInterval(() => {
    try {
      markAlive(job.id);
    } catch {
      // A missed beat only leaves more to the user after a crash.
    }
  }, PULSE).unref();
  try {
    return await work();
  } finally {
    try {
      saveMoves(job.id, [...earlier, await closed(project, move, `after ${REASONS[by]}`)]);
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
  const moves = await settledMoves(earlier, projectOf(earlier, env));
  const standing = moves.slice(lastUndoIn(moves) + 1).filter(isWork);
  if (standing.length > 0) saveMoves(job.id, standing);
}

/** After a crash. What a commit hook had done to the files by then is put back, or it would pass for the user's work. */
export async function closeAbandonedMove(job: Job, env: NodeJS.ProcessEnv): Promise<void> {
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
  const moves = readMoves(job.id) ?? (await releasedMoves(job, project, attempts));
  return moves.map((move) => (move.open ? { ...move, until: move.until ?? aliveUntil(job.id) } : move));
}

/** The moves of a job that is not at work, with one that was killed brought to its end. */
export async function settledMoves(job: Job, project: Project, attempts?: number): Promise<Move[]> {
  const moves = await knownMoves(job, project, attempts);
  const last = moves.at(-1);
  if (!last?.open || last.by === 'undo' || last.by === 'redo') return moves;
  // Release 0.1.1 pruned the snapshots of jobs that it kept.
  if (!findSnapshot(project, last.before)) return [];
  const settled = [...moves.slice(0, -1), await closedLate(project, last)];
  saveMoves(job.id, settled);
  return settled;
}
