import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { jobScript } from '../../src/schedulers/setup.ts';
import { describeHold, readHold } from '../../src/system/keep-awake.ts';
import { fakeInhibitor } from '../support/inhibitor.ts';
import { sandbox } from '../support/sandbox.ts';

/** Runs `job.sh awake` with only the plain tools on its PATH, and batteries of the test's own. */
async function holder(context, tools) {
  const box = sandbox(context);
  for (const tool of ['cat', 'date', 'grep', 'head', 'mkfifo', 'mv', 'ps', 'rm', 'sed', 'sleep', 'tr']) {
    box.write(join(box.bin, tool), `#!/bin/sh\nPATH=/usr/bin:/bin exec ${tool} "$@"\n`, 0o755);
  }
  const dir = join(box.dir, 'ab12cd');
  const text = jobScript().replace('/sys/class/power_supply', `${box.dir}/power`);
  const script = box.write(join(dir, 'job.sh'), text);
  const run = (verb) =>
    box.run('/bin/sh', [script, verb], { env: { PATH: box.bin }, input: undefined, stdio: 'ignore' });
  const now = Math.round(Date.now() / 1000);
  let child = null;
  return {
    box,
    now,
    locks: tools.map((tool) => fakeInhibitor(box, tool)),
    kill: () => child.kill('SIGKILL'),
    supply(name, files) {
      for (const [file, value] of Object.entries(files)) box.write(join(box.dir, 'power', name, file), `${value}\n`);
    },
    /** Sets the times, in seconds from now, and waits for the hold to be reported. */
    async expectHold(hold, { due = 3600, giveUp = 7200, wanted = 'on' } = {}) {
      box.write(join(dir, '.times'), `${now + due} ${now + giveUp} ${wanted} 15\n`);
      await box.run('mv', [join(dir, '.times'), join(dir, 'times')]);
      if (child) await run('nudge');
      else {
        child = run('awake');
        box.defer(() => child.kill() && child);
      }
      await context.expect.poll(() => readHold(dir), { timeout: 25_000 }).toEqual(hold);
    },
    hold: () => readHold(dir),
  };
}

const FULL = { held: true, lock: 'sleep' };

describe.concurrent('the holder', () => {
  test('takes what it is granted, and upgrades after a login without a gap', async (context) => {
    const { locks, expectHold } = await holder(context, ['systemd-inhibit']);
    locks[0].refuse('sleep:idle', 'idle');
    await expectHold({ held: false, why: 'refused' });
    locks[0].refuse('sleep:idle');
    await expectHold({ held: true, lock: 'idle' });
    locks[0].allow();
    await expectHold(FULL);
    await context.expect.poll(locks[0].history).toEqual(['take idle', 'take sleep:idle', 'release idle']);
  });

  test('lets go when far off, long overdue or switched off', async (context) => {
    const { locks, expectHold, now } = await holder(context, ['systemd-inhibit']);
    for (const [hold, times] of [
      [{ why: 'early', from: (now + 3600) * 1000 }, { due: 13 * 3600 }],
      [{ why: 'overdue' }, { due: -7200, giveUp: -3600 }],
      [{ why: 'off' }, { wanted: 'off' }],
    ]) {
      await expectHold(FULL, { due: 12 * 3600 - 1 });
      await expectHold({ held: false, ...hold }, times);
      await context.expect.poll(locks[0].held).toEqual([]);
    }
  });

  test("minds the machine's own battery, and only while it drains", async (context) => {
    const { supply, expectHold } = await holder(context, ['systemd-inhibit']);
    supply('AC', { type: 'Mains' });
    supply('mouse', { type: 'Battery', scope: 'Device', status: 'Discharging', capacity: 3 });
    supply('BAT0', { type: 'Battery', status: 'Charging', capacity: 14 });
    await expectHold(FULL);
    supply('BAT0', { status: 'Discharging' });
    await expectHold({ held: false, why: 'battery', floor: 15 });
    supply('BAT1', { type: 'Battery', status: 'Unknown', capacity: 90 });
    await expectHold(FULL);
  });

  test('uses caffeinate and pmset on a Mac', async (context) => {
    const { box, locks, expectHold } = await holder(context, ['caffeinate']);
    const battery = (line) =>
      box.write(join(box.bin, 'pmset'), `#!/bin/sh\necho ' -InternalBattery-0 (id=4653155)\t${line}'\n`, 0o755);
    battery('9%; discharging; 0:21 remaining present: true');
    await expectHold({ held: false, why: 'battery', floor: 15 });
    battery('9%; charging; 2:10 remaining present: true');
    await expectHold({ held: true, lock: 'caffeinate' });
    context.expect(locks[0].held()).toEqual(['-i']);
  });

  test("holds GNOME's lock as well, and leaks neither when it is killed", async (context) => {
    const { locks, expectHold, kill, hold } = await holder(context, ['systemd-inhibit', 'gnome-session-inhibit']);
    const held = () => locks.flatMap((lock) => lock.held());
    locks[0].refuse('sleep:idle');
    await expectHold({ held: true, lock: 'gnome' });
    context.expect(held()).toEqual(['idle', '--inhibit']);
    kill();
    await context.expect.poll(held).toEqual([]);
    await context.expect.poll(hold).toBeUndefined();
  });

  test('says when there is no tool', async (context) => {
    await (await holder(context, [])).expectHold({ held: false, why: 'no-tool' });
  });
});

test('every lock comes with the warning about the lid, and every refusal with its cause', () => {
  for (const lock of ['sleep', 'idle', 'caffeinate', 'gnome']) {
    expect(describeHold({ held: true, lock })).toContain('Closing the lid');
  }
  expect(describeHold({ held: false, why: 'refused' })).toMatch(/^Not held awake: .*Log in at the machine/);
  expect(describeHold({ held: false, why: 'battery', floor: 20 })).toContain('below 20%');
  const from = new Date(2027, 0, 2, 3, 30).getTime();
  expect(describeHold({ held: false, why: 'early', from }, from - 1000)).toContain('taken at 03:30');
});
