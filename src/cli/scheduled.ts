import { summarize } from '../jobs/summary.ts';
import type { Scheduled } from '../lifecycle/schedule/arm.ts';
import { describeSchedule } from '../lifecycle/schedule/describe-job.ts';
import { show } from './output.ts';

/** What `schedule` and `add` print. */
export function showScheduled(scheduled: Scheduled, json: boolean | undefined): void {
  const { job, hold, notes, dryRun, ahead } = scheduled;
  const record = { ...summarize({ id: job.id, state: ahead ? 'queued' : 'waiting', job }), awake: hold, notes, dryRun };
  show(record, json, () =>
    describeSchedule(scheduled, `overtime-ctl cancel ${job.id}`, Date.now(), process.stdout.columns),
  );
}
