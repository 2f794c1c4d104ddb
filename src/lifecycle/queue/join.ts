import { contenders } from '../../jobs/contenders.ts';
import { isTask, needsTimer, sameLogin, type Task } from '../../jobs/decide/turn.ts';
import { isParked } from '../../jobs/parking.ts';
import { hasEnded, saveJob } from '../../jobs/store.ts';
import { runScript } from '../../schedulers/script.ts';
import { jobDir, jobFile } from '../../state/paths.ts';
import { SECOND } from '../../system/clock.ts';
import { writeAtomic } from '../../system/files.ts';
import { type Hold, readHold } from '../../system/keep-awake.ts';
import { waitFor } from '../../system/wait.ts';
import { type PlaceRequest, placeInQueue } from './place.ts';
import { passTurn, withQueueLock } from './turns.ts';

/** Places a drafted task again and saves it in one move, since others may have been added meanwhile. */
export function joinQueue(draft: Task, place: PlaceRequest = {}): Promise<{ job: Task; ahead: number }> {
  return withQueueLock(() => {
    const placed = placeInQueue(draft, place, Date.now());
    saveJob({ ...placed.job, arming: 'checking' });
    if (placed.job.terms.lid) writeAtomic(jobFile(draft.id, 'lid'), '');
    return placed;
  });
}

/** Waits until a task that has passed its check, and any that it overtook, stand in line. Returns the queue's hold. */
export async function settleIn(task: Task): Promise<Hold | undefined> {
  const [live, now] = [contenders(), Date.now()];
  const armed = live.filter((job) => !isParked(job.id) && job.arming !== 'checking' && sameLogin(job, task));
  const behind = armed.filter((job) => isTask(job) && !needsTimer(job, live, now));
  if (behind.some(({ id }) => id !== task.id)) await passTurn(now);
  const holders = armed.filter((job) => !behind.includes(job) && (isTask(job) || job.id === task.queue.after));
  const hold = (): Hold | undefined => holders.map(({ id }) => readHold(jobDir(id))).find(Boolean);
  const gone = ({ id }: { id: string }): boolean => isParked(id) || hasEnded(id);
  await waitFor(() => behind.every(gone) && (hold() ?? holders.every(gone)), 5 * SECOND);
  if (task.terms.lid) {
    await Promise.all(holders.map(({ id }) => runScript(id, 'nudge')));
    // A report from before the nudge would be untrue of this task.
    const isFresh = (): boolean => !['sleeps', 'shared'].includes(hold()?.lid ?? '');
    if (!(await waitFor(isFresh, 5 * SECOND))) return undefined;
  }
  return hold();
}
