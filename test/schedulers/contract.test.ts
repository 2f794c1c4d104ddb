import { rmSync } from 'node:fs';
import { describe, test } from 'vitest';
import { DAY, HOUR } from '../../src/system/clock.ts';
import { identify } from '../../src/system/processes.ts';
import { ON_MAC, rig } from './rig.ts';

describe.concurrent.each([...(ON_MAC ? [] : ['systemd']), 'launchd', 'portable'])('%s', (name) => {
  test('steps at arming and at a moved time, under one unbroken lock, then leaves nothing', async (context) => {
    const { expect } = context;
    const { box, job, call, inhibitor, expectNothingLeft } = await rig(context, name);
    // launchd's calendar has only minutes, so there the step does the last of the waiting.
    const moved = name === 'launchd' ? [['linger', 'rearm 1500', 'due', 'done']] : [['linger', 'rearm 3000'], ['done']];
    const armed = job(moved);
    await call('arm', [armed.timer], { env: { ANTHROPIC_API_KEY: 'dummy', XDG_STATE_HOME: `${box.state}/..` } });
    await expect.poll(armed.hold).toMatchObject({ held: true });
    expect(await call('armedJobs')).toEqual([{ name, id: armed.id }]);
    expect(await call('looksArmed', [armed.id])).toBe(true);
    const released = Date.now();
    armed.write('go');

    await expectNothingLeft(armed);
    const [state, at] = armed.verdict().split('\n');
    expect(state).toBe('done');
    expect(Number(at)).toBeGreaterThan(released + 1500);
    expect(armed.steps()).toHaveLength(moved.length);
    expect(armed.steps()[0].env).toMatchObject({ HOME: box.home, XDG_STATE_HOME: `${box.state}/..` });
    expect(armed.steps()[0].env).not.toHaveProperty('ANTHROPIC_API_KEY');
    expect(inhibitor.history().filter((line) => line.startsWith('take'))).toHaveLength(1);
  });

  test('a kick that lands during a step brings one more, and permissions die with each', async (context) => {
    const { expect } = context;
    const { arm, call, expectNothingLeft } = await rig(context, name);
    const job = await arm([['permit', 'linger'], [], ['done']]);
    await expect.poll(() => job.has('permissions.json')).toBe(true);
    await call('kick', [job.id]);
    expect(job.steps()).toHaveLength(1);
    job.write('go');
    await job.rested(2);
    expect(job.steps()[1].stale).toBe(false);
    expect(job.has('env.json')).toBe(true);
    await call('kick', [job.id]);
    await expectNothingLeft(job);
  });

  test('disarm waits for a running step, and may be repeated', async (context) => {
    const { expect } = context;
    const { arm, call, expectNothingLeft } = await rig(context, name);
    const job = await arm([['permit', 'linger']], { dueIn: 0 });
    await expect.poll(() => job.has('permissions.json')).toBe(true);
    job.write('final', 'cancelled\n1\n\n');
    await call('disarm', [job.id]);
    expect(identify(job.steps()[0].pid)).toBeUndefined();
    expect(job.has('env.json')).toBe(false);
    await expectNothingLeft(job);
    await call('disarm', [job.id]);
    expect(job.verdict()).toMatch(/^cancelled/);
  });

  test('a killed step is started again, and the fifth failure in a row ends the job', async (context) => {
    const { expect } = context;
    const { job: make, call, expectNothingLeft } = await rig(context, name);
    const job = make([['permit', 'linger'], ['exit 3']]);
    job.write('failures', '1\n1\n1\n');
    await call('arm', [job.timer]);
    await expect.poll(() => job.has('permissions.json')).toBe(true);
    process.kill(job.steps()[0].pid, 'SIGKILL');
    await expectNothingLeft(job);
    expect(job.steps().map(({ stale }) => stale)).toEqual([false, false]);
    expect(job.verdict()).toMatch(/^failed\n\d{13}\n.*5 times in a row \(last status: 3\)/);
  });

  test('an interrupted run resumes after a power cut', async (context) => {
    const { expect } = context;
    const { arm, call, manager, expectNothingLeft } = await rig(context, name);
    const job = await arm([['permit', 'linger'], ['done']]);
    await expect.poll(() => job.has('permissions.json')).toBe(true);
    await manager.crash();
    await expect.poll(job.hold).toBeUndefined();
    await manager.up();
    if (name === 'portable') expect(await call('repair', [job.timer])).toBe(true);
    await expectNothingLeft(job);
    expect(job.steps().map(({ stale }) => stale)).toEqual([false, false]);
  });

  test('takes the lock once the job is moved to within 12 hours, and disarms without its folder', async (context) => {
    const { expect } = context;
    const { arm, call, inhibitor, expectNothingLeft } = await rig(context, name);
    const job = await arm([['linger', `rearm ${HOUR}`]], { dueIn: 2 * DAY });
    await expect.poll(job.hold).toMatchObject({ held: false, why: 'early' });
    expect(inhibitor.history()).toEqual([]);
    job.write('go');
    await expect.poll(job.hold, { timeout: 20_000 }).toMatchObject({ held: true });
    await job.rested(1);
    expect(await call('repair', [job.timer])).toBe(false);

    rmSync(job.dir, { recursive: true });
    expect(await call('armedJobs')).toEqual(name === 'portable' ? [] : [{ name, id: job.id }]);
    await call('disarm', [job.id]);
    await expectNothingLeft(job);
  });
});
