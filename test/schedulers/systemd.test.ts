import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { pickUnitFolder } from '../../src/schedulers/systemd/manager.ts';
import { awakeUnit, quoteArgument, serviceUnit, timerUnit } from '../../src/schedulers/systemd/units.ts';
import { rig } from './rig.ts';

describe('unit text', () => {
  const script = '/home/Zoë "100%" $x\\/job.sh';

  test('the timer is in UTC and never early', () => {
    expect(timerUnit('ab12', Date.parse('2027-03-28T00:59:59.001Z'))).toBe(`[Unit]
Description=overtime: timer of job ab12
Wants=overtime-ab12-awake.service

[Timer]
OnCalendar=2027-03-28 01:00:00 UTC
OnStartupSec=1s
AccuracySec=1s

[Install]
WantedBy=timers.target
`);
  });

  test('the service holds only the path of the script', () => {
    expect(serviceUnit('ab12', script)).toBe(String.raw`[Unit]
Description=overtime: job ab12
Wants=overtime-ab12-awake.service
StartLimitIntervalSec=5min
StartLimitBurst=15

[Service]
Type=exec
ExecStart=/bin/sh "/home/Zoë \"100%%\" $$x\\/job.sh" step
ExecStopPost=-/bin/sh "/home/Zoë \"100%%\" $$x\\/job.sh" post
Restart=on-failure
RestartSec=5
KillMode=mixed
OOMPolicy=continue
TimeoutStopSec=30
`);
  });

  test('so does the keep-awake service', () => {
    expect(awakeUnit('ab12', '/j/job.sh')).toBe(`[Unit]
Description=overtime: keep awake for job ab12
StartLimitIntervalSec=5min
StartLimitBurst=15

[Service]
Type=exec
ExecStart=/bin/sh "/j/job.sh" awake
Restart=on-failure
RestartSec=5
SuccessExitStatus=143
RestartForceExitStatus=143
`);
  });

  test('a quoted argument leaves nothing for systemd to expand or split', () => {
    fc.assert(
      fc.property(fc.string(), (text) => {
        expect(quoteArgument(text)).toMatch(/^"([^"\\%$]|\\["\\]|%%|\$\$)*"$/);
        expect(
          quoteArgument(text)
            .slice(1, -1)
            .replace(/[\\%$](.)/g, '$1'),
        ).toBe(text);
      }),
    );
  });
});

test("any home is found in the manager's unit path, and a foreign one gets runtime units", () => {
  fc.assert(
    fc.property(fc.string(), (name) => {
      const home = `/home/${name}x`;
      const quoted = `"${home.replace(/["\\$`]/g, '\\$&')}/.config/systemd/user.control"`;
      const listed = `${quoted} /run/user/1/systemd/user.control /etc/systemd/user`;
      expect(pickUnitFolder(listed, [`${home}/`])).toBe(`${home}/.config/systemd/user`);
      expect(pickUnitFolder(listed, ['/tmp/scratch'])).toBe('/run/user/1/systemd/user');
    }),
  );
  expect(() => pickUnitFolder('/somewhere', ['/home/a'])).toThrow(/Set the scheduler setting to portable/);
});

describe.concurrent('on a real manager', () => {
  test('a waiting job is a listed timer with no Node, and repair restores what is taken away', async (context) => {
    const { expect } = context;
    const { box, arm, call, manager, processes } = await rig(context, 'systemd');
    const job = await arm([]);
    await job.rested(1);
    expect((await manager.systemctl('list-timers')).stdout).toContain(`overtime-${job.id}.timer`);
    expect(processes().filter(({ command }) => command.includes('cli.cjs'))).toEqual([]);
    expect(await call('choose', [], { scheduler: 'auto' })).toBe('systemd');
    expect(await call('armedJobs', [], { env: { XDG_STATE_HOME: box.dir } })).toEqual([]);

    await manager.systemctl('stop', `overtime-${job.id}.timer`);
    expect(await call('repair', [job.timer])).toBe(true);
    rmSync(join(box.home, `.config/systemd/user/overtime-${job.id}.service`));
    expect(await call('looksArmed', [job.id])).toBe(false);
    expect(await call('repair', [job.timer])).toBe(true);
    await expect.poll(() => call('repair', [job.timer])).toBe(false);
  });

  test("units go where the manager looks, whatever the shell's folders are", async (context) => {
    const { expect } = context;
    const { box, job, call, expectNothingLeft } = await rig(context, 'systemd');
    const scratch = join(box.dir, 'scratch');
    const lasting = job([['linger', 'done']]);
    const rehearsal = job([['linger', 'done']], { state: join(scratch, '.local/state/overtime') });
    await call('arm', [lasting.timer], { env: { XDG_CONFIG_HOME: join(box.dir, 'config') } });
    await call('arm', [rehearsal.timer], { env: { HOME: scratch } });

    const isLasting = ({ id }) => existsSync(join(box.home, `.config/systemd/user/overtime-${id}.timer`));
    expect([lasting, rehearsal].map(isLasting)).toEqual([true, false]);
    for (const each of [lasting, rehearsal]) each.write('go');
    await expectNothingLeft(lasting, rehearsal);
    expect(rehearsal.steps()[0].env.HOME).toBe(scratch);
  });

  test('a logout deletes the permissions but keeps the job, which resumes at login', async (context) => {
    const { expect } = context;
    const { arm, manager, expectNothingLeft } = await rig(context, 'systemd');
    const job = await arm([['permit', 'linger'], ['done']], { dueIn: 0 });
    await expect.poll(() => job.has('permissions.json')).toBe(true);
    await manager.systemctl('exit');
    await expect.poll(() => job.has('stepping')).toBe(false);
    expect(['permissions.json', 'final', 'env.json'].filter(job.has)).toEqual(['env.json']);
    await manager.crash();
    await manager.up();
    await expectNothingLeft(job);
    expect(job.verdict()).toMatch(/^done/);
  });

  test('a step that leaves while overdue is retried, then failed', async (context) => {
    const { arm, expectNothingLeft } = await rig(context, 'systemd');
    const job = await arm([], { dueIn: -5000 });
    await expectNothingLeft(job);
    context.expect([job.steps().length, job.verdict().split('\n')[0]]).toEqual([5, 'failed']);
  });

  test('jobs armed at once all run', async (context) => {
    const { arm, expectNothingLeft } = await rig(context, 'systemd');
    const count = Number(process.env.OVERTIME_TEST_JOBS ?? 5);
    const jobs = await Promise.all(Array.from({ length: count }, () => arm([['rearm 2000', 'due', 'done']])));
    await expectNothingLeft(...jobs);
    context.expect(jobs.map((job) => job.verdict().split('\n')[0])).toEqual(Array(count).fill('done'));
  });
});
