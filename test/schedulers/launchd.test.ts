import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { agentPlist } from '../../src/schedulers/launchd/plists.ts';
import { HOUR, SECOND } from '../../src/system/clock.ts';
import { launchdStandIn } from '../support/launchd.ts';
import { sandbox } from '../support/sandbox.ts';
import { ODD_NAME, rig } from './rig.ts';

const MINUTES = [...Array(60).keys()];

test('the plist holds no due time, so no zone or daylight saving can move it', () => {
  const entry = (minute) => `<dict><key>Minute</key><integer>${minute}</integer></dict>`;
  expect(agentPlist('ab12', 'tick', '/a <&> b/job.sh').replace(/\n */g, '')).toBe(
    [
      '<?xml version="1.0" encoding="UTF-8"?>',
      '<!DOCTYPE plist PUBLIC "-//Apple//DTD PLIST 1.0//EN" "http://www.apple.com/DTDs/PropertyList-1.0.dtd">',
      '<plist version="1.0"><dict>',
      '<key>Label</key><string>overtime.ab12</string>',
      '<key>ProgramArguments</key>',
      '<array><string>/bin/sh</string><string>/a &lt;&amp;&gt; b/job.sh</string><string>tick</string></array>',
      '<key>RunAtLoad</key><true/>',
      `<key>StartCalendarInterval</key><array>${MINUTES.map(entry).join('')}</array>`,
      '<key>ThrottleInterval</key><integer>1</integer>',
      '<key>ProcessType</key><string>Interactive</string>',
      '<key>ExitTimeOut</key><integer>30</integer>',
      '</dict></plist>',
    ].join(''),
  );
});

test("Python's plistlib reads the path back, and only documented keys pass", async (context) => {
  const box = sandbox(context);
  const { launchctl } = await launchdStandIn(context, box);
  const text = agentPlist('ab12', 'awake', `/${ODD_NAME}/job.sh`);
  const check = (plist) => launchctl('_check', box.write('overtime.ab12.awake.plist', plist, 0o644));
  expect(JSON.parse((await check(text)).stdout).ProgramArguments).toEqual(['/bin/sh', `/${ODD_NAME}/job.sh`, 'awake']);
  expect((await check(text.replace('ExitTimeOut', 'ExitTimeout'))).stderr).toContain('unknown or mistyped key');
});

describe.concurrent('launchd', () => {
  test('a minute starts no Node until the job is nearly due', async (context) => {
    const { expect } = context;
    const { box, arm, call, manager, expectNothingLeft } = await rig(context, 'launchd');
    const job = await arm([[], ['done']]);
    await job.rested(1);
    await box.run('/bin/sh', [join(job.dir, 'job.sh'), 'tick'], { reject: true });
    expect(job.steps()).toHaveLength(1);

    await call('rearm', [{ ...job.timer, dueAt: Date.now() + 61 * SECOND }], { env: { TZ: 'Asia/Kathmandu' } });
    const ended = async () => {
      await manager.nextMinute();
      return job.has('final');
    };
    await expect.poll(ended, { timeout: 75 * SECOND, interval: SECOND }).toBe(true);
    await expectNothingLeft(job);
  });

  test('a time that passed while the Mac was off is caught up at login', async (context) => {
    const { arm, call, manager, expectNothingLeft } = await rig(context, 'launchd');
    const job = await arm([[], ['done']]);
    await job.rested(1);
    await manager.crash();
    await call('rearm', [{ ...job.timer, dueAt: Date.now() - HOUR }]);
    await manager.up();
    await expectNothingLeft(job);
    context.expect(job.verdict()).toMatch(/^done/);
  });

  test("an alarm needs the user's rule, follows the due time in the Mac's own zone, and goes with a cancel", async (context) => {
    const { expect } = context;
    const { arm, call, pmset, expectNothingLeft } = await rig(context, 'launchd');
    const alarmFor = (dueAt) => [(Math.ceil(dueAt / SECOND) - 60) * SECOND];
    pmset.become({ rule: false });
    const job = await arm([], { dueIn: 72 * HOUR });
    await expect.poll(job.hold).toMatchObject({ why: 'early', alarm: 'refused' });
    pmset.become({ rule: true });
    for (const dueAt of [job.timer.dueAt + HOUR, job.timer.dueAt - HOUR]) {
      await call('rearm', [{ ...job.timer, dueAt }], { env: { TZ: 'Asia/Kathmandu' } });
      await expect.poll(pmset.alarms).toEqual(alarmFor(dueAt));
    }
    await expect.poll(job.hold).toMatchObject({ alarm: 'set' });
    job.write('final', 'cancelled\n1\n\n');
    await call('disarm', [job.id]);
    await expectNothingLeft(job);
  });

  test('repair loads an agent that was booted out', async (context) => {
    const { arm, call, manager, expectNothingLeft } = await rig(context, 'launchd');
    const job = await arm([[], ['done']]);
    await job.rested(1);
    await manager.launchctl('bootout', `gui/${process.getuid()}/overtime.${job.id}`);
    context.expect(await call('repair', [job.timer])).toBe(true);
    await expectNothingLeft(job);
  });

  test('a refusal names its cause, and disarm removes what was half made', async (context) => {
    const { expect } = context;
    const { job: make, call, manager, expectNothingLeft } = await rig(context, 'launchd', { standIn: true });
    const job = make([]);
    manager.become('switched-off');
    await expect(call('arm', [job.timer])).rejects.toThrow(/launchd refused the job .*Login Items/);
    await call('disarm', [job.id]);
    await expectNothingLeft(job);

    manager.become('logged-out');
    await expect(call('choose')).rejects.toThrow(/not logged in at this Mac's screen/);
    expect(await call('choose', [], { scheduler: 'auto' })).toBe('portable');
  });
});
