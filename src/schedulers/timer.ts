import type { Job } from '../jobs/job.ts';
import { MINUTE } from '../system/clock.ts';
import type { Timer } from './scheduler.ts';

export function timerOf({ id, dueAt, terms: { catchUp, keepAwake, batteryFloor, wake, lid } }: Job): Timer {
  return { id, dueAt, giveUpAt: dueAt + catchUp, keepAwake, batteryFloor, wake, lid };
}

/** How often a step that is at work says so. Lateness after a crash counts from the last time it did. */
export function pulseOf({ terms }: Job): number {
  return Math.min(MINUTE, terms.catchUp / 4);
}
