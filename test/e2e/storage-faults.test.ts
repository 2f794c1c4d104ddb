import { existsSync, mkdirSync } from 'node:fs';
import { describe, test } from 'vitest';
import { bash } from '../support/mock-api.ts';
import { need } from '../support/needs.ts';
import { night, processesWith } from '../support/night.ts';
import { sandbox } from '../support/sandbox.ts';

/** A night whose state folder is a small disk of its own. */
async function onSmallDisk(context) {
  // The test's systemd has mounts of its own, and would not see this one.
  const world = await night(context, { systemd: false, config: { scheduler: 'portable' } });
  const { box } = world;
  mkdirSync(box.state, { recursive: true });
  const mount = (...args) => box.run('mount', [...args, box.state]);
  const mounted = process.getuid() === 0 && !(await mount('-t', 'tmpfs', '-o', 'size=8m,mode=700', 'tmpfs')).failed;
  need(context, mounted, 'root, to mount a small disk');
  box.defer(() => box.run('umount', ['--lazy', box.state]));
  return {
    ...world,
    fill: () => box.run('sh', ['-c', 'cat /dev/zero >filler'], { cwd: box.state }),
    /** Unlike a remount, this works while files are open for writing. */
    async lock() {
      await mount('--bind', '-o', 'ro', box.state);
      return () => box.run('umount', ['--lazy', box.state]);
    },
  };
}

describe.concurrent('a job', () => {
  test('fails with the cause when the disk fills in mid-run', async (context) => {
    const world = await onSmallDisk(context);
    const job = await world.run(async () => {
      await world.fill();
      return bash('ls');
    });
    context.expect(job).toMatchObject({ state: 'failed', reason: context.expect.stringContaining('disk is full') });
    context.expect(world.notifications()).toMatch(/failed: .*disk is full/);
  });

  test('fails with the cause in a read-only state folder, and another can be cancelled', async (context) => {
    const { expect } = context;
    const world = await onSmallDisk(context);
    const { box } = world;
    const { session_id: session } = await world.claude.print('Write the manual');
    const later = await box.json(['schedule', '1h', '--session', session]);
    let unlock;
    const { id } = await world.start(async () => {
      unlock ??= await world.lock();
      return bash('sleep 4204');
    });
    await expect.poll(world.notifications, { timeout: 40_000 }).toMatch(/failed: .*state folder is read-only/);
    expect((await box.cli(['cancel', later.id])).stdout).toContain(`Cancelled job ${later.id}`);

    const ended = [
      { id: later.id, state: 'cancelled' },
      { id, state: 'failed', reason: expect.stringContaining(box.state) },
    ];
    expect(await world.jobs()).toMatchObject(ended);
    for (const job of ended) await expect.poll(() => processesWith(box, job.id)).toEqual([]);
    expect(await processesWith(box, 'sleep 4204')).toEqual([]);

    await unlock();
    expect(await world.jobs()).toMatchObject(ended);
    for (const job of ended) {
      expect(existsSync(world.jobFile(job.id, 'final'))).toBe(true);
      expect(await world.leftovers(job.id)).toEqual([]);
    }
    expect(world.notifications().match(/^failed/gm)).toHaveLength(1);
  });
});

test('a step refuses an id that leads out of the jobs folder', async (context) => {
  const box = sandbox(context);
  mkdirSync(`${box.state}/jobs`, { recursive: true });
  const { exitCode, stderr } = await box.cli(['step', '../..']);
  context.expect([exitCode, stderr]).toEqual([2, context.expect.stringContaining("not a job's id")]);
  context.expect(existsSync(`${box.state}/../final`)).toBe(false);
});
