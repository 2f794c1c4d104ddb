import { existsSync } from 'node:fs';
import { isNotificationPending } from '../../jobs/notification.ts';
import { isParked, whyStopped } from '../../jobs/parking.ts';
import { hasEnded, isFromNewerVersion, jobIds, readEntry } from '../../jobs/store.ts';
import type { FinalState } from '../../jobs/verdict.ts';
import { armedJobs, looksArmed } from '../../schedulers/health.ts';
import type { SchedulerName } from '../../schedulers/scheduler.ts';
import { jobDir, jobFile, stateDir, stateFile } from '../../state/paths.ts';
import { DAY, MINUTE } from '../../system/clock.ts';
import { messageOf } from '../../system/errors.ts';
import { changedAt, readText } from '../../system/files.ts';
import { dueWorktrees } from '../../worktrees/due.ts';
import { replacement } from '../step/replaced.ts';

export type Chore =
  | { do: 'end'; id: string; as: FinalState; reason: string }
  | { do: 'repair' | 'dismantle'; id: string }
  | { do: 'tell'; id: string; problem: string }
  | { do: 'pass-turn' | 'move-snapshots' | 'prune-snapshots' | 'prune-jobs' | 'tend-worktrees' };

/** A job this young may still be in the hands of whoever is arming it. */
const ARMING = MINUTE;

/** Sweeps if there is anything to do, which is so seldom that every command can afford the look. Returns any problems. */
export async function sweepIfNeeded(now: number): Promise<string[]> {
  const chores = findChores(now, false);
  return chores.length === 0 ? [] : (await (await import('./sweep.ts')).sweep(chores, now)).problems;
}

/**
 * What a crash, a reboot or a removed Node has left to put right, and what has grown old, in the order to do it.
 * `thorough` doubts every live job, and prunes at once.
 */
export function findChores(now: number, thorough: boolean): Chore[] {
  const ids = jobIds();
  const armed = new Map(armedJobs().map(({ id, name }) => [id, name]));
  const live = new Set(ids.filter((id) => !hasEnded(id)));
  const parked = new Set([...live].filter(isParked));
  const chores = [...new Set([...ids, ...armed.keys()])].flatMap((id): Chore[] => {
    try {
      if (parked.has(id)) return [];
      return live.has(id) ? ofLiveJob(id, now, thorough) : ofEndedJob(id, armed.get(id), now, thorough);
    } catch (error) {
      return [{ do: 'tell', id, problem: messageOf(error) }];
    }
  });
  const leads = (id: string): boolean => !parked.has(id) && readEntry(id).job?.queue !== undefined;
  const isStranded = (): boolean => [...parked].some((id) => !whyStopped(id)) && ![...live].some(leads);
  if (parked.size > 0 && (thorough || isStranded())) chores.push({ do: 'pass-turn' });
  if (!existsSync(stateDir())) return chores;

  const isDue = (stamp: string): boolean => now - changedAt(stamp) >= DAY;
  const moved = stateFile('snapshots-moved');
  // Before pruning, as old jobs and sessions say where the repositories are.
  if (thorough || (isDue(moved) && readText(moved) !== 'all')) chores.push({ do: 'move-snapshots' });
  if (thorough) chores.push({ do: 'prune-snapshots' });
  const prunes = thorough || isDue(stateFile('pruned'));
  if (prunes) chores.push({ do: 'prune-jobs' });
  if (prunes || dueWorktrees(now, false).length > 0) chores.push({ do: 'tend-worktrees' });
  return chores;
}

function ofLiveJob(id: string, now: number, thorough: boolean): Chore[] {
  const { job, verdict } = readEntry(id);
  if (!job && isFromNewerVersion(id)) return [];
  if (!isNotificationPending(id) && now - changedAt(jobDir(id)) < ARMING) return [];
  if (!job) return [{ do: 'end', id, as: 'failed', reason: verdict.reason }];
  const replaced = replacement(job);
  if (replaced) return [{ do: 'end', id, as: 'superseded', reason: replaced }];
  return thorough || !looksArmed(job.scheduler, id) ? [{ do: 'repair', id }] : [];
}

function ofEndedJob(id: string, scheduler: SchedulerName | undefined, now: number, thorough: boolean): Chore[] {
  if (!scheduler && !isNotificationPending(id) && !existsSync(jobFile(id, 'env.json'))) return [];
  // Its own step may still be sending the notification, and the scheduler cleans up after that.
  const inHand = scheduler && now - changedAt(jobFile(id, 'final')) < MINUTE / 4 && looksArmed(scheduler, id);
  return inHand && !thorough ? [] : [{ do: 'dismantle', id }];
}
