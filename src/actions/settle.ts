import { rmSync } from 'node:fs';
import { removeOwnFolder } from '../confine/folders.ts';
import { jobFile } from '../jobs/files.ts';
import { takeDebt } from '../jobs/outcome-owed.ts';
import { readEntry } from '../jobs/store.ts';
import { removeRunFiles } from '../run/project-files.ts';
import { SECOND } from '../system/clock.ts';
import { stopMarked } from '../system/processes.ts';
import { announceEnd } from './announce.ts';

/** Stops what is left of an ended job's run, and announces its verdict unless somebody has. Safe to repeat. */
export async function settle(id: string): Promise<void> {
  await stopRun(id);
  removeOwnFolder(id);
  rmSync(jobFile(id, 'env.json'), { force: true });
  const entry = readEntry(id);
  if (entry.verdict && takeDebt(id)) await announceEnd(entry);
}

/** Ends a run's processes, and then takes its permissions away. */
export async function stopRun(id: string): Promise<void> {
  await stopMarked(id, 5 * SECOND);
  removeRunFiles(id);
}
