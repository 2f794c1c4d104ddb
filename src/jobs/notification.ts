import { existsSync, unlinkSync } from 'node:fs';
import { jobFile } from '../state/paths.ts';
import { unlessMissing, writeAtomic } from '../system/files.ts';

/** From here on the user counts on the job, and is to hear how it ends, whoever ends it. */
export function promiseNotification(id: string): void {
  writeAtomic(jobFile(id, 'outcome-owed'), '');
}

export function isNotificationPending(id: string): boolean {
  return existsSync(jobFile(id, 'outcome-owed'));
}

/** Of racing callers one gets true. Deleting a file works on a full disk, where making one may not. */
export function claimNotification(id: string): boolean {
  const taken = unlessMissing(() => {
    unlinkSync(jobFile(id, 'outcome-owed'));
    return true;
  });
  return taken ?? false;
}
