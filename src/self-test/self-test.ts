import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { findSession } from '../claude/sessions/find-session.ts';
import { readEvents } from '../jobs/events.ts';
import { readVerdict } from '../jobs/verdict.ts';
import { endJob } from '../lifecycle/end/end-job.ts';
import { describeSchedule } from '../lifecycle/schedule/describe-job.ts';
import { scheduleJob } from '../lifecycle/schedule/schedule.ts';
import { followJob, renderLine } from '../report/follow.ts';
import { armedJobs } from '../schedulers/health.ts';
import { jobFile } from '../state/paths.ts';
import { awakeTimeout } from '../system/awake-clock.ts';
import { MINUTE, SECOND } from '../system/clock.ts';
import { Failure } from '../system/errors.ts';
import { waitFor } from '../system/wait.ts';
import { checkLine, inScratchHome, REHEARSAL_OPENING } from './scratch-home.ts';
import { REHEARSAL_FILE } from './stand-in.ts';

const LEAD = 4 * SECOND;

/** Takes one job through its whole life on this machine's real scheduler. Throws a Failure if any part falls short. */
export function rehearse(say: (line: string) => void): Promise<void> {
  return inScratchHome(async ({ project, env }) => {
    // From here on, everything in this process sees only the scratch home.
    for (const name of Object.keys(process.env)) delete process.env[name];
    Object.assign(process.env, env);
    say(REHEARSAL_OPENING);

    await execa('git', ['init', '--quiet'], { cwd: project, reject: false });
    await execa('claude', ['-p', `Write ${REHEARSAL_FILE}`], { cwd: project });
    const session = findSession({ cwd: project });
    const scheduled = await scheduleJob({ session, origin: 'asked', when: Date.now() + LEAD });
    const { id, scheduler } = scheduled.job;
    const abandon = (reason: string): void => void endJob(id, 'failed', reason);
    const patience = awakeTimeout(MINUTE);
    patience.onabort = () => abandon(`The ${scheduler} scheduler did not run it within a minute.`);
    process.once('SIGINT', () => abandon('You interrupted it.'));
    try {
      say(`${describeSchedule(scheduled, 'Ctrl-C', Date.now())}\n`);
      for await (const line of followJob(id, true)) say(renderLine(line));
      await judge(id, project, scheduler, say);
    } finally {
      patience.onabort = null;
      await endJob(id, 'cancelled', 'The rehearsal is over.');
    }
  });
}

async function judge(id: string, project: string, scheduler: string, say: (line: string) => void): Promise<void> {
  const remains = [
    jobFile(id, 'permissions.json'),
    jobFile(id, 'env.json'),
    join(project, '.claude/overtime-rules.md'),
  ];
  const checks = {
    [`The ${scheduler} scheduler resumed the session`]:
      readVerdict(id)?.state === 'done' && existsSync(join(project, REHEARSAL_FILE)),
    'The guard refused a push': readEvents(id).some(({ type }) => type === 'refusal'),
    'No timer, lock, permissions or stored environment is left': await waitFor(
      () => armedJobs().length === 0 && !remains.some((path) => existsSync(path)),
      15 * SECOND,
    ),
  };
  say('');
  for (const [claim, holds] of Object.entries(checks)) say(checkLine(claim, holds));
  if (Object.values(checks).includes(false))
    throw new Failure('The self-test failed. `overtime-ctl doctor` looks for the cause.');
  say('\nThe self-test passed.');
}
