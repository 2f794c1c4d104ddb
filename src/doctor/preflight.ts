import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { execa } from 'execa';
import { describeConfinement } from '../confine/wording.ts';
import type { Job } from '../jobs/job.ts';
import { type Draft, draftJob } from '../lifecycle/schedule/draft-job.ts';
import { runArguments } from '../run/permissions.ts';
import { awakeTimeout } from '../system/awake-clock.ts';
import { MINUTE, SECOND } from '../system/clock.ts';
import { packageFile } from '../system/folders.ts';
import { describeHold, type Hold } from '../system/keep-awake.ts';
import { oneLine } from '../system/text.ts';
import { type Finding, ok, problem, warning } from './finding.ts';
import { withTrialJob } from './trial-job.ts';
import { checkWake } from './wake.ts';

const NO_SUCH_FLAG = '--no-such-flag';

/** Schedules a job for this folder and cancels it, so that the check before bedtime runs where a run would. */
export function checkPreflight(): Promise<Finding[]> {
  return withTrialJob(draftIdle, async ({ job, hold, notes }) => [
    ok(`A ${job.scheduler} job can enter ${job.project} and log in (${job.setup.billing}).`),
    await checkFlags(job),
    checkConfinement(job),
    checkHold(hold),
    ...checkWake(hold),
    ...notes.map(warning),
  ]);
}

/** Should doctor be killed, this job ends at its time without running. */
export async function draftIdle(scratch: string): Promise<Draft> {
  const session = { id: randomUUID(), transcript: join(scratch, 'none.jsonl') };
  const now = Date.now();
  const draft = await draftJob({ session, origin: 'asked', when: now + 5 * MINUTE, task: 'Do nothing' }, now);
  draft.job.terms.until = draft.job.dueAt;
  return draft;
}

/** Claude Code names the first flag that it does not know, and exits. `--help` leaves some out. */
async function checkFlags(job: Job): Promise<Finding> {
  const run = { session: job.session } as NonNullable<Job['run']>;
  const args = runArguments({ ...job, run }, 1).map((arg, index, all) =>
    all[index - 1] === '--settings' ? '{}' : arg,
  );
  const options = { reject: false, stdin: 'ignore', cancelSignal: awakeTimeout(20 * SECOND) } as const;
  const { stderr } = await execa(job.setup.claude, [...args, NO_SUCH_FLAG], options);
  if (stderr.includes(NO_SUCH_FLAG)) return ok('Claude Code has every flag that a run needs.');
  const answer = oneLine(stderr, 200) || 'no answer';
  return problem(`Claude Code does not take the flags of a run (${answer}). Run: claude update`);
}

export function checkConfinement(job: Job): Finding {
  const { confined, text } = describeConfinement(job);
  return confined ? ok(text) : warning(`${text} See ${packageFile('docs/safety.md')}`);
}

function checkHold(hold: Hold | undefined): Finding {
  if (!hold) return warning('The keep-awake lock did not answer in time. Run doctor again.');
  const weak = hold.held ? hold.lock === 'idle' : hold.why !== 'off';
  return (weak ? warning : ok)(`While a job waits: ${describeHold(hold)}`);
}
