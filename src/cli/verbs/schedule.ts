import type { Command } from 'commander';
import { findSession } from '../../claude/sessions/find-session.ts';
import { summarize } from '../../jobs/summary.ts';
import { describeSchedule } from '../../lifecycle/schedule/describe-job.ts';
import { type JobFlags, requestFrom, withJobOptions } from '../../lifecycle/schedule/job-options.ts';
import { scheduleJob } from '../../lifecycle/schedule/schedule.ts';
import { show } from '../output.ts';

type Options = JobFlags & { session?: string; json?: boolean };

export function define(command: Command): void {
  withJobOptions(command)
    .option('--session <id>', 'the session to resume; by default the latest of this folder')
    .option('--json', 'print JSON')
    .action(async (when: string[], options: Options) => {
      const request = requestFrom(when, options, Date.now());
      const session = findSession({ id: options.session, cwd: process.cwd() });
      const scheduled = await scheduleJob({ ...request, session }, options.dryRun);
      const { job, hold, notes, dryRun } = scheduled;
      const record = { ...summarize({ id: job.id, state: 'waiting', job }), awake: hold, notes, dryRun };
      show(record, options.json, () =>
        describeSchedule(scheduled, `overtime-ctl cancel ${job.id}`, Date.now(), process.stdout.columns),
      );
    });
}
