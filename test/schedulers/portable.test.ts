import { describe, test } from 'vitest';
import { signal } from '../../src/system/processes.ts';
import { rig } from './rig.ts';

describe.concurrent('portable', () => {
  test("outlives its starter's process group", async (context) => {
    const { box, cli, job: make, expectNothingLeft } = await rig(context, 'portable');
    const job = make([['linger', 'done']]);
    const starter = box.run('node', [cli, 'arm', '"portable"', JSON.stringify(job.timer)], { detached: true });
    await starter;
    context.expect(signal(-starter.pid, 'SIGKILL')).toBe(false);
    job.write('go');
    await expectNothingLeft(job);
    context.expect(job.verdict()).toMatch(/^done/);
  });

  test('racing repairs start one waiter, and no step beside one that survived', async (context) => {
    const { expect } = context;
    const { arm, call, processes, expectNothingLeft } = await rig(context, 'portable');
    const job = await arm([['linger', 'exit 1'], ['done']]);
    const running = (verb) => processes().filter(({ command }) => command.includes(` ${verb}`));
    await expect.poll(job.steps).toHaveLength(1);
    for (const { pid } of [...running('wait'), ...running('tick')]) process.kill(pid, 'SIGKILL');
    await expect.poll(() => call('looksArmed', [job.id])).toBe(false);

    await Promise.all([1, 2, 3].map(() => call('repair', [job.timer])));
    await expect.poll(() => running('tick')).toHaveLength(1);
    await expect.poll(() => running('wait')).toHaveLength(1);
    const released = Date.now();
    job.write('go');
    await expectNothingLeft(job);
    expect(job.steps()[1].at).toBeGreaterThan(released);
  });

  test('says that it does not survive a restart, and why systemd cannot be used', async (context) => {
    const { expect } = context;
    const { call } = await rig(context, 'portable');
    expect((await call('caveats'))[0]).toContain('After a restart');
    await expect(call('choose', [], { scheduler: 'systemd' })).rejects.toThrow(/no user manager answers/);
  });

  test('a line break in a path is refused before anything is set up', async (context) => {
    const { job: make, call } = await rig(context, 'portable');
    const job = make([]);
    await context
      .expect(call('arm', [job.timer], { env: { XDG_CONFIG_HOME: '/a\nb' } }))
      .rejects.toThrow(/control char/);
    context.expect(job.has('setup')).toBe(false);
  });
});
