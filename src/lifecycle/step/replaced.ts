import type { Job } from '../../jobs/job.ts';
import { entryOfSession } from '../../jobs/session-job.ts';

/** Why a live job must end, if its session has a newer one. The command that made that may have died before it could. */
export function replacement({ session, createdAt }: Job): string | undefined {
  const newest = entryOfSession(session.id)?.job;
  return newest && newest.createdAt > createdAt ? `Job ${newest.id} replaced it.` : undefined;
}
