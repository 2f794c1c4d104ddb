import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { isParked } from '../../jobs/parking.ts';
import { readNote } from '../../jobs/session-notes.ts';
import { deleteJob, hasEnded, jobIds, readJob } from '../../jobs/store.ts';
import { markRead } from '../../jobs/unread.ts';
import { schedulerNamed } from '../../schedulers/choose.ts';
import { timerOf } from '../../schedulers/timer.ts';
import { loadSettings } from '../../settings/load.ts';
import { pruneStores } from '../../snapshots/prune.ts';
import { jobDir, jobFile, stateDir, stateFile } from '../../state/paths.ts';
import { DAY } from '../../system/clock.ts';
import { messageOf } from '../../system/errors.ts';
import { changedAt, listDir, writeAtomic } from '../../system/files.ts';
import { tendWorktrees } from '../../worktrees/tend.ts';
import { passTurn } from '../queue/turns.ts';
import type { Chore } from './chores.ts';
import { dismantle, endJob } from './end-job.ts';
import { moveOldSnapshots } from './old-snapshots.ts';

export type Swept = { repaired: string[]; dismantled: string[]; pruned: string[]; problems: string[] };

const SUBJECTS = {
  'pass-turn': 'The queue',
  'move-snapshots': 'Snapshots',
  'prune-snapshots': 'Snapshots',
  'prune-jobs': 'Pruning',
  'tend-worktrees': 'Work trees',
};

/** Does the chores. One that fails holds up no other. */
export async function sweep(chores: Chore[], now: number, thorough = false): Promise<Swept> {
  const swept: Swept = { repaired: [], dismantled: [], pruned: [], problems: [] };
  for (const chore of chores) {
    await perform(chore, now, thorough, swept).catch((error: unknown) => {
      swept.problems.push(`${'id' in chore ? `Job ${chore.id}` : SUBJECTS[chore.do]}: ${messageOf(error)}`);
    });
  }
  return swept;
}

async function perform(chore: Chore, now: number, thorough: boolean, swept: Swept): Promise<unknown> {
  switch (chore.do) {
    case 'tell':
      throw new Error(chore.problem);
    case 'end':
      await endJob(chore.id, chore.as, chore.reason);
      return swept.dismantled.push(chore.id);
    case 'dismantle':
      await dismantle(chore.id);
      return swept.dismantled.push(chore.id);
    case 'repair':
      return (await repair(chore.id)) && swept.repaired.push(chore.id);
    case 'pass-turn':
      return passTurn(now);
    case 'move-snapshots':
      return swept.problems.push(...(await moveSnapshots()));
    case 'prune-snapshots':
      return pruneStores(now);
    case 'prune-jobs':
      swept.pruned = prune(now - loadSettings().keepDays * DAY);
      return writeAtomic(stateFile('pruned'), '', { durable: false });
    case 'tend-worktrees':
      return swept.problems.push(...(await tendWorktrees(now, thorough)));
  }
}

async function repair(id: string): Promise<boolean> {
  if (hasEnded(id) || isParked(id)) return false;
  const job = readJob(id);
  return (await schedulerNamed(job.scheduler)).repair(timerOf(job));
}

/** Those of format 1. Until that has worked, it is tried once a day. */
async function moveSnapshots(): Promise<string[]> {
  const stamp = stateFile('snapshots-moved');
  // First, so that a move which outlasts a hook's time does not hold up every new session.
  writeAtomic(stamp, '', { durable: false });
  const problems = await moveOldSnapshots();
  if (problems.length === 0) writeAtomic(stamp, 'all', { durable: false });
  return problems;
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
