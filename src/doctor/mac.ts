import { execa } from 'execa';
import type { Scheduled } from '../lifecycle/schedule/arm.ts';
import type { Draft } from '../lifecycle/schedule/draft-job.ts';
import { awakeTimeout } from '../system/awake-clock.ts';
import { SECOND } from '../system/clock.ts';
import { desktopCommand } from '../system/notify.ts';
import { oneLine } from '../system/text.ts';
import { type Finding, findingsOf, ok, warning } from './finding.ts';
import { checkConfinement, draftIdle } from './preflight.ts';
import { withTrialJob } from './trial-job.ts';

/** What only a real Mac can show. A failure is a warning: whether this project's job would run has been checked already. */
export async function checkMac(): Promise<Finding[]> {
  const findings = [
    ...(await findingsOf(() => withTrialJob(draftElsewhere, inspectAgent))),
    ...(await findingsOf(() =>
      withTrialJob(draftOnLaunchd, async ({ job }) => [ok(`A launchd job may enter ${job.project}.`)]),
    )),
    await tryNotification(),
  ];
  return findings.map((finding) => (finding.status === 'ok' ? finding : warning(finding.message)));
}

async function draftOnLaunchd(scratch: string): Promise<Draft> {
  const draft = await draftIdle(scratch);
  draft.job.scheduler = 'launchd';
  return draft;
}

/** In a folder that macOS does not guard, so that a guarded project does not hide the rest. */
async function draftElsewhere(scratch: string): Promise<Draft> {
  const draft = await draftOnLaunchd(scratch);
  draft.job.project = scratch;
  draft.job.tree = { top: scratch, git: false, at: draft.job.tree.at };
  return draft;
}

async function inspectAgent({ job, hold }: Scheduled): Promise<Finding[]> {
  return [
    ok('launchd starts a job, which can log in.'),
    checkConfinement(job),
    ...(hold?.held ? [await listed('assertions', /\(caffeinate\)/, 'the lock')] : []),
    ...(hold?.alarm === 'set' ? [await listed('sched', /wake at .*overtime/, 'the alarm')] : []),
    await listed('batt', /drawing from/, 'the power source'),
    await listed('systemstate', /Capabilities are.*Graphics/, 'a full wake'),
  ];
}

async function listed(topic: string, wanted: RegExp, what: string): Promise<Finding> {
  const { output } = await attempt(['pmset', '-g', topic]);
  const line = output.split('\n').find((each) => wanted.test(each));
  return line
    ? ok(`pmset shows ${what}: ${oneLine(line, 120)}`)
    : warning(`pmset -g ${topic} does not show ${what} (${oneLine(output, 200)}). Please report this.`);
}

async function tryNotification(): Promise<Finding> {
  const { failed, output } = await attempt(desktopCommand('darwin', 'overtime', 'This is a test from doctor.'));
  return failed
    ? warning(`A test notification failed (${oneLine(output, 200)}). Set notifyCommand instead.`)
    : ok('A test notification was sent. If none showed, allow Script Editor under System Settings > Notifications.');
}

async function attempt([file = '', ...args]: string[]): Promise<{ failed: boolean; output: string }> {
  const options = { reject: false, stdin: 'ignore', all: true, cancelSignal: awakeTimeout(10 * SECOND) } as const;
  const { failed, all } = await execa(file, args, options);
  return { failed, output: all || 'no answer' };
}
