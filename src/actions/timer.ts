import type { Job } from '../jobs/job.ts';
import type { Timer } from '../schedulers/scheduler.ts';

export function timerOf({ id, dueAt, terms: { catchUp, keepAwake, batteryFloor } }: Job): Timer {
  return { id, dueAt, giveUpAt: dueAt + catchUp, keepAwake, batteryFloor };
}
