import { stateFile } from '../../state/paths.ts';
import { DAY } from '../../system/clock.ts';
import { messageOf } from '../../system/errors.ts';
import { changedAt, readText, writeAtomic } from '../../system/files.ts';

/** Moves snapshots of format 1, trying once a day until that has worked. `thorough` also prunes. Returns any problems. */
export async function tendSnapshots(now: number, thorough: boolean): Promise<string[]> {
  const stamp = stateFile('snapshots-moved');
  if (!thorough && (now - changedAt(stamp) < DAY || readText(stamp) === 'all')) return [];
  try {
    // First, so that a move which outlasts a hook's time does not hold up every new session.
    writeAtomic(stamp, '', { durable: false });
    const problems = await (await import('./old-snapshots.ts')).moveOldSnapshots();
    if (problems.length === 0) writeAtomic(stamp, 'all', { durable: false });
    if (thorough) await (await import('../../snapshots/prune.ts')).pruneStores(now);
    return problems;
  } catch (error) {
    return [`Snapshots: ${messageOf(error)}`];
  }
}
