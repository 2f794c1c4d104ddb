import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { isNotificationPending } from '../../jobs/notification.ts';
import { isParked } from '../../jobs/parking.ts';
import { readNote } from '../../jobs/session-notes.ts';
import { deleteJob, hasEnded, isFromNewerVersion, jobIds, readEntry } from '../../jobs/store.ts';
import { markRead } from '../../jobs/unread.ts';
import type { FinalState } from '../../jobs/verdict.ts';
import { armedJobs, looksArmed } from '../../schedulers/health.ts';
import type { SchedulerName } from '../../schedulers/scheduler.ts';
import { timerOf } from '../../schedulers/timer.ts';
import { loadSettings } from '../../settings/load.ts';
import { jobDir, jobFile, stateDir, stateFile } from '../../state/paths.ts';
import { DAY, MINUTE } from '../../system/clock.ts';
import { messageOf } from '../../system/errors.ts';
import { changedAt, listDir, writeAtomic } from '../../system/files.ts';
import { tendWorktrees } from '../../worktrees/tend.ts';
import { replacement } from '../step/replaced.ts';
import { tendSnapshots } from './tend-snapshots.ts';

export type Swept = { repaired: string[]; dismantled: string[]; pruned: string[]; problems: string[] };

/** A job this young may still be in the hands of whoever is arming it. */
const ARMING = MINUTE;

/**
 * Puts right what a crash, a reboot or a removed Node has left. With nothing amiss it only looks at file names, so every
 * command can afford it. `thorough` also asks the service manager about each live job, and prunes at once.
 */
export async function sweep(now: number, thorough = false): Promise<Swept> {
  const swept: Swept = { repaired: [], dismantled: [], pruned: [], problems: [] };
  const ids = new Set(jobIds());
  const armed = new Map(armedJobs().map(({ id, name }) => [id, name]));
  const live = new Set([...ids].filter((id) => !hasEnded(id)));
  const parked = new Set([...live].filter(isParked));
  for (const id of new Set([...ids, ...armed.keys()])) {
    if (parked.has(id)) continue;
    try {
      if (live.has(id) && !hasEnded(id)) await tendLive(id, now, thorough, swept);
      else if (armed.has(id) || isUnsettled(id)) await tendEnded(id, armed.get(id), now, thorough, swept);
    } catch (error) {
      swept.problems.push(`Job ${id}: ${messageOf(error)}`);
    }
  }
  const leads = (id: string): boolean => !parked.has(id) && readEntry(id).job?.queue !== undefined;
  if (parked.size > 0 && (thorough || ![...live].some(leads)))
    await (await import('../queue/turns.ts'))
      .passTurn(now)
      .catch((error: unknown) => swept.problems.push(`The queue: ${messageOf(error)}`));
  const stamp = stateFile('pruned');
  if (existsSync(stateDir())) {
    // Before pruning, as old jobs and sessions say where the repositories are.
    swept.problems.push(...(await tendSnapshots(now, thorough)));
    try {
      if (thorough || now - changedAt(stamp) >= DAY) {
        swept.pruned = prune(now - loadSettings().keepDays * DAY);
        writeAtomic(stamp, '', { durable: false });
      }
    } catch (error) {
      swept.problems.push(`Pruning: ${messageOf(error)}`);
    }
    swept.problems.push(...(await tendWorktrees(now, thorough)));
  }
  return swept;
}

async function tendLive(id: string, now: number, thorough: boolean, swept: Swept): Promise<void> {
  const { job, verdict } = readEntry(id);
  if (!job && isFromNewerVersion(id)) return;
  if (!isNotificationPending(id) && now - changedAt(jobDir(id)) < ARMING) return;
  const end = async (state: FinalState, reason: string): Promise<void> => {
    await (await import('./end-job.ts')).endJob(id, state, reason);
    swept.dismantled.push(id);
  };
  if (!job) return end('failed', verdict.reason);
  const replaced = replacement(job);
  if (replaced) return end('superseded', replaced);
  if ((thorough || !looksArmed(job.scheduler, id)) && !isParked(id)) {
    const { schedulerNamed } = await import('../../schedulers/choose.ts');
    if (await (await schedulerNamed(job.scheduler)).repair(timerOf(job))) swept.repaired.push(id);
  }
}

function isUnsettled(id: string): boolean {
  return isNotificationPending(id) || existsSync(jobFile(id, 'env.json'));
}

async function tendEnded(
  id: string,
  scheduler: SchedulerName | undefined,
  now: number,
  thorough: boolean,
  swept: Swept,
): Promise<void> {
  // Its own step may still be sending the notification, and the scheduler cleans up after that.
  const inHand = scheduler && now - changedAt(jobFile(id, 'final')) < MINUTE / 4 && looksArmed(scheduler, id);
  if (inHand && !thorough) return;
  await (await import('./end-job.ts')).dismantle(id);
  swept.dismantled.push(id);
}

function prune(before: number): string[] {
  const old = jobIds().filter((id) => hasEnded(id) && changedAt(jobFile(id, 'final')) < before);
  for (const id of old) {
    deleteJob(id);
    markRead(id);
  }
  for (const name of listDir(stateFile('sessions'))) {
    const dir = join(stateFile('sessions'), name);
    if (changedAt(dir) >= before || !/^[\w-]+$/.test(name)) continue;
    const job = readNote(name, 'job');
    if (!job || !existsSync(jobDir(job.id))) rmSync(dir, { recursive: true, force: true });
  }
  // Version 0.1 kept this cache.
  rmSync(join(stateDir(), 'bytecode'), { recursive: true, force: true });
  const caches = listDir(stateFile('spend')).map((name) => join(stateFile('spend'), name));
  // A wrapper holds the machine awake from a folder among the jobs', which a power cut leaves behind.
  const holders = listDir(stateFile('jobs'))
    .filter((name) => name.startsWith('wrap-'))
    .map(jobDir);
  for (const path of [...caches, ...holders, stateFile('night.html')])
    if (changedAt(path) < before) rmSync(path, { recursive: true, force: true });
  return old;
}
