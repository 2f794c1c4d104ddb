import type { Command } from 'commander';
import { findSession } from '../../claude/sessions/find-session.ts';
import { type JobFlags, requestFrom, withJobOptions } from '../../lifecycle/schedule/job-options.ts';
import { scheduleJob } from '../../lifecycle/schedule/schedule.ts';
import { showScheduled } from '../scheduled.ts';

type Options = JobFlags & { session?: string; json?: boolean };

export function define(command: Command): void {
  withJobOptions(command)
    .option('--session <id>', 'the session to resume; by default the latest of this folder')
    .option('--json', 'print JSON')
    .action(async (when: string[], options: Options) => {
      const request = requestFrom(when, options, Date.now());
      const session = findSession({ id: options.session, cwd: process.cwd() });
      showScheduled(await scheduleJob({ ...request, session }, options.dryRun), options.json);
    });
}
