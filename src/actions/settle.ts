import { removeOwnFolder } from '../confine/folders.ts';
import { dropSecrets } from '../jobs/held-secrets.ts';
import { owesOutcome, takeDebt } from '../jobs/outcome-owed.ts';
import { claimSpare, hasSpare } from '../jobs/spare-verdict.ts';
import { despiteStorageFault } from '../jobs/storage-fault.ts';
import { readEntry } from '../jobs/store.ts';
import { bringVerdictHome } from '../jobs/verdict.ts';
import { recordKilled, stillRunning } from '../run/killed.ts';
import { removeRunFiles } from '../run/project-files.ts';
import { SECOND } from '../system/clock.ts';
import { unlessMissing } from '../system/files.ts';
import { stopMarked } from '../system/processes.ts';
import { announceEnd } from './announce.ts';

/** Stops what is left of an ended job's run, and announces its verdict unless somebody has. Safe to repeat. */
export async function settle(id: string): Promise<void> {
  await stopRun(id);
  removeOwnFolder(id);
  forgetEnvironment(id);
  const entry = readEntry(id);
  const mustTell = entry.verdict && (hasSpare(id) ? owesOutcome(id) && claimSpare(id) : takeDebt(id));
  if (hasSpare(id)) {
    despiteStorageFault(() => {
      takeDebt(id);
      bringVerdictHome(id);
    });
  }
  if (mustTell) await announceEnd(entry);
}

export function forgetEnvironment(id: string): void {
  despiteStorageFault(() => dropSecrets(id));
}

/** Ends a run's processes, and then takes its permissions away. */
export async function stopRun(id: string): Promise<void> {
  const killed = stillRunning(id);
  await stopMarked(id, 5 * SECOND);
  despiteStorageFault(() => removeRunFiles(id));
  despiteStorageFault(() => unlessMissing(() => recordKilled(id, killed)));
}
