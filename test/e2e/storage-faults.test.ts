import { existsSync, mkdirSync, readFileSync } from 'node:fs';
import { describe, test } from 'vitest';
import { bash } from '../support/mock-api.ts';
import { need } from '../support/needs.ts';
import { night, processesWith } from '../support/night.ts';
import { sandbox } from '../support/sandbox.ts';

/** A night whose state folder is a small disk of its own. */
async function onSmallDisk(context, scheduler = 'portable') {
  const world = await night(context, { systemd: scheduler === 'systemd', config: { scheduler } });
  const { box } = world;
  mkdirSync(box.state, { recursive: true });
  const mount = (...args) => box.run('mount', [...args, box.state]);
  const mounted = process.getuid() === 0 && !(await mount('-t', 'tmpfs', '-o', 'size=8m,mode=700', 'tmpfs')).failed;
  need(context, mounted, 'root, to mount a small disk');
  box.defer(() => box.run('umount', ['--lazy', box.state]));
  // The test's systemd has mounts of its own, copied when it starts.
  await world.manager?.crash();
  await world.manager?.up();
  return {
    ...world,
    fill: () => box.run('sh', ['-c', 'cat /dev/zero >filler'], { cwd: box.state }),
    /** Makes it read-only, here and for the job's step. Unlike a remount, this works while files are open for writing. */
    async lock(id) {
      const step = readFileSync(world.jobFile(id, 'stepping'), 'utf8').trim();
      const bind = ['--bind', '-o', 'ro', box.state];
      if (world.manager) await box.run('nsenter', ['-m', '-t', step, 'mount', ...bind, box.state], { reject: true });
      await mount(...bind);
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

  test.for(['systemd', 'portable'])(
    'fails with the cause in a read-only state folder, and another can be cancelled (%s)',
    async (scheduler, context) => {
      const { expect } = context;
      const world = await onSmallDisk(context, scheduler);
      const { box } = world;
      const { session_id: session } = await world.claude.print('Write the manual');
      const later = await box.json(['schedule', '1h', '--session', session]);
      let unlock;
      const { id } = await world.start(async () => {
        unlock ??= await world.lock(id);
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
    },
  );
});

test('a step refuses an id that leads out of the jobs folder', async (context) => {
  const box = sandbox(context);
  mkdirSync(`${box.state}/jobs`, { recursive: true });
  const { exitCode, stderr } = await box.cli(['step', '../..']);
  context.expect([exitCode, stderr]).toEqual([2, context.expect.stringContaining("not a job's id")]);
  context.expect(existsSync(`${box.state}/../final`)).toBe(false);
});
