import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { execaSync } from 'execa';
import { describe, expect, test } from 'vitest';
import { jobScript } from '../../src/schedulers/setup.ts';
import { readText } from '../../src/system/files.ts';
import { describeHold, readHold } from '../../src/system/keep-awake.ts';
import { fakeInhibitor } from '../support/inhibitor.ts';
import { pmsetStandIn } from '../support/pmset.ts';
import { ROOT, sandbox } from '../support/sandbox.ts';

/** Runs `job.sh awake` with only the plain tools on its PATH, and batteries of the test's own. */
async function holder(context, tools, source = jobScript()) {
  const box = sandbox(context);
  for (const tool of ['cat', 'date', 'grep', 'head', 'mkfifo', 'mv', 'ps', 'rm', 'sed', 'sleep', 'tr', 'true']) {
    box.write(join(box.bin, tool), `#!/bin/sh\nPATH=/usr/bin:/bin exec ${tool} "$@"\n`, 0o755);
  }
  const dir = join(box.dir, 'ab12cd');
  const text = source
    .replace('/sys/class/power_supply', `${box.dir}/power`)
    .replace('/sys/class/input', `${box.dir}/input`);
  const script = box.write(join(dir, 'job.sh'), text);
  const run = (verb) =>
    box.run('/bin/sh', [script, verb], { env: { PATH: box.bin }, input: undefined, stdio: 'ignore' });
  const now = Math.round(Date.now() / 1000);
  let child = null;
  return {
    box,
    now,
    locks: tools.map((tool) => fakeInhibitor(box, tool)),
    end: () => box.write(join(dir, 'final'), 'done\n'),
    nudge: () => run('nudge'),
    kill: (signal = 'SIGKILL') => child.kill(signal),
    supply(name, files) {
      for (const [file, value] of Object.entries(files)) box.write(join(box.dir, 'power', name, file), `${value}\n`);
    },
    isBagged: async () => !(await run('bagged')).failed,
    /** Gives the machine a lid, and sets what logind says of it. */
    logind(answers) {
      box.write(join(box.dir, 'input/input0/capabilities/sw'), '1\n');
      box.write(join(box.bin, 'busctl'), `#!/bin/sh\ncat "${box.dir}/logind/$6"\n`, 0o755);
      for (const [name, text] of Object.entries(answers)) box.write(join(box.dir, 'logind', name), `${text}\n`);
    },
    /** Sets the times, in seconds from now, and waits for the hold to be reported. */
    async expectHold(hold, { due = 3600, giveUp = 7200, wanted = 'on', more = '' } = {}) {
      box.write(join(dir, '.times'), `${now + due} ${now + giveUp} ${wanted} 15\n${more}`);
      await box.run('mv', [join(dir, '.times'), join(dir, 'times')]);
      if (child) await run('nudge');
      else {
        child = run('awake');
        box.defer(() => child.kill() && child);
      }
      await context.expect.poll(() => readHold(dir), { timeout: 25_000 }).toMatchObject(hold);
    },
    hold: () => readHold(dir),
  };
}

const FULL = { held: true, lock: 'sleep' };

describe.concurrent('the holder', () => {
  test('takes what it is granted, and upgrades after a login without a gap', async (context) => {
    const { locks, expectHold } = await holder(context, ['systemd-inhibit']);
    locks[0].refuse('sleep', 'idle');
    await expectHold({ held: false, why: 'refused' });
    locks[0].refuse('sleep');
    await expectHold({ held: true, lock: 'idle' });
    locks[0].allow();
    await expectHold(FULL);
    await context.expect.poll(locks[0].history).toEqual(['take idle', 'take sleep', 'release idle']);
  });

  test('takes a strong lock only from a logind that has no weak one', async (context) => {
    const { box, expectHold } = await holder(context, ['systemd-inhibit']);
    const tool = join(box.bin, 'systemd-inhibit');
    const grant = box.write(join(box.dir, 'grant'), readText(tool), 0o755);
    for (const [error, lock] of [
      ['Connection timed out', 'idle'],
      ['Invalid mode specification block-weak', 'sleep'],
    ]) {
      const refusal = `[ "$2" != --mode=block-weak ] || { echo 'Failed to inhibit: ${error}' >&2; exit 1; }`;
      box.write(tool, `#!/bin/sh\n${refusal}\nexec ${grant} "$@"\n`, 0o755);
      await expectHold({ held: true, lock });
    }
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

  test('on a Mac it uses caffeinate, and lets go in a dark wake on battery', async (context) => {
    const { box, locks, expectHold, isBagged } = await holder(context, ['caffeinate']);
    const pmset = pmsetStandIn(box);
    pmset.become({ battery: '9%; discharging' });
    await expectHold({ held: false, why: 'battery', floor: 15, lid: 'mac' });
    pmset.become({ battery: '9%; charging', dark: true });
    await expectHold({ held: true, lock: 'caffeinate' });
    context.expect([locks[0].held(), await isBagged()]).toEqual([['-i'], false]);
    pmset.become({ battery: '90%; discharging', dark: true });
    await expectHold({ held: false, why: 'bag' });
    context.expect([await isBagged(), pmset.misuses()]).toEqual([true, []]);
  });

  test('holds the lid only on mains, and nothing in a bag', async (context) => {
    const { locks, logind, supply, expectHold, isBagged } = await holder(context, ['systemd-inhibit']);
    const lid = { more: 'off on\n' };
    const held = () => context.expect.poll(() => locks[0].held().sort());
    logind({ HandleLidSwitch: 's "suspend"', LidClosed: 'b false', Docked: 'b false' });
    supply('BAT0', { status: 'Full', capacity: 100 });
    await expectHold({ ...FULL, lid: 'sleeps' });
    locks[0].refuse('handle-lid-switch');
    await expectHold({ ...FULL, lid: 'refused' }, lid);
    locks[0].allow();
    await expectHold({ ...FULL, lid: 'held' }, lid);
    await held().toEqual(['handle-lid-switch', 'sleep']);
    supply('BAT0', { status: 'Discharging' });
    await expectHold({ ...FULL, lid: 'unplugged' }, lid);
    await held().toEqual(['sleep']);
    logind({ LidClosed: 'b true' });
    await expectHold({ held: false, why: 'bag' }, lid);
    await held().toEqual([]);
    context.expect(await isBagged()).toBe(true);
    logind({ Docked: 'b true', HandleLidSwitchDocked: 's "ignore"' });
    await expectHold({ ...FULL, lid: 'ignored' }, lid);
    context.expect(await isBagged()).toBe(false);
  });

  test('holds the lid for a parked task, unless that is stopped or has ended', async (context) => {
    const { box, logind, expectHold } = await holder(context, ['systemd-inhibit']);
    const mark = (name, text = '') => box.write(join(box.dir, 'task', name), text);
    logind({ HandleLidSwitch: 's "suspend"' });
    for (const [lid, name, text] of [
      ['held', 'lid'],
      ['sleeps', 'parked', 'A cap was reached.'],
      ['held', 'parked'],
      ['sleeps', 'final'],
    ]) {
      mark(name, text);
      await expectHold({ ...FULL, lid });
    }
  });

  test("tells of another job's hold on the lid, and of a refusal that is days off", async (context) => {
    const { locks, logind, expectHold } = await holder(context, ['systemd-inhibit']);
    const later = { due: 72 * 3600, more: 'off on\n' };
    logind({ HandleLidSwitch: 's "suspend"' });
    await expectHold({ why: 'early', lid: 'later' }, later);
    locks[0].refuse('handle-lid-switch');
    await expectHold({ why: 'early', lid: 'refused' }, later);
    logind({ ListInhibitors: 'a(ssssuu) 1 "handle-lid-switch" "overtime" "Claude Code job x" "block" 1000 7' });
    await expectHold({ ...FULL, lid: 'shared' });
  });

  test('keeps its locks past the verdict until it is stopped, so that the next task can take over', async (context) => {
    const { box, locks, expectHold, end, nudge, kill } = await holder(context, ['systemd-inhibit']);
    const naps = join(box.dir, 'naps');
    box.write(join(box.bin, 'sleep'), `#!/bin/sh\necho $1 >>${naps}; exec /bin/sleep 600\n`, 0o755);
    await expectHold(FULL, { more: 'off on\n' });
    await context.expect.poll(() => readText(naps)).toBe('5\n');
    end();
    await nudge();
    await context.expect.poll(() => readText(naps)).toBe('5\n30\n');
    context.expect(locks[0].held().sort()).toEqual(['handle-lid-switch', 'sleep']);
    kill('SIGTERM');
    await context.expect.poll(locks[0].held).toEqual([]);
  });

  test("promises nothing of a lid that the desktop has taken, and holds KDE's own lock", async (context) => {
    const { box, logind, expectHold, kill } = await holder(context, ['systemd-inhibit']);
    const running = join(box.dir, 'kde');
    box.write(
      join(box.bin, 'kde-inhibit'),
      `#!/bin/sh\nshift 2; : >${running}; "$@" </dev/null; rm ${running}\n`,
      0o755,
    );
    logind({ ListInhibitors: 'a(ssssuu) 1 "handle-power-key:handle-lid-switch" "PowerDevil" "KDE" "block" 1000 7' });
    await expectHold({ ...FULL, lid: 'desktop' }, { more: 'off on\n' });
    context.expect(existsSync(running)).toBe(true);
    kill();
    await context.expect.poll(() => existsSync(running)).toBe(false);
  });

  test("holds GNOME's lock as well, and leaks neither when it is killed", async (context) => {
    const { locks, expectHold, kill, hold } = await holder(context, ['systemd-inhibit', 'gnome-session-inhibit']);
    const held = () => locks.flatMap((lock) => lock.held());
    locks[0].refuse('sleep');
    await expectHold({ held: true, lock: 'gnome' });
    context.expect(held()).toEqual(['idle', '--inhibit']);
    kill();
    await context.expect.poll(held).toEqual([]);
    await context.expect.poll(hold).toBeUndefined();
  });

  test("release 0.1.1's script still minds the battery with today's times, and its report is read", async (context) => {
    const archive = join(ROOT, 'test/fixtures/format-1/home.tar.gz');
    const path = /^.*mkwand\/job\.sh$/m.exec(execaSync('tar', ['-tzf', archive]).stdout)[0];
    const old = execaSync('tar', ['-xzOf', archive, path]).stdout;
    const { supply, expectHold } = await holder(context, ['systemd-inhibit'], old);
    await expectHold({ ...FULL, lid: undefined }, { more: 'off off\n' });
    supply('BAT0', { status: 'Discharging', capacity: 14 });
    await expectHold({ held: false, why: 'battery', floor: 15 }, { more: 'off off\n' });
  });

  test('says when there is no tool', async (context) => {
    await (await holder(context, [])).expectHold({ held: false, why: 'no-tool' });
  });
});

test('the words say what is held, whether an alarm is set and what the lid does', () => {
  expect(describeHold({ ...FULL, lid: 'none', alarm: 'refused' })).toBe('The machine is held awake.');
  expect(describeHold({ ...FULL, lid: 'sleeps', alarm: 'set' })).toMatch(
    /alarm is set.*Closing the lid puts it to sleep/,
  );
  expect(describeHold({ held: false, why: 'refused' })).toMatch(/^Not held awake: .*Log in at the machine.*lid may/);
  expect(describeHold({ held: false, why: 'battery', floor: 20 })).toContain('below 20%');
  const from = new Date(2027, 0, 2, 3, 30).getTime();
  const early = (alarm) => describeHold({ held: false, why: 'early', from, lid: 'later', alarm }, from - 1000);
  expect(early('set')).toMatch(/taken at 03:30.*until it is woken/);
  expect(early('refused')).toMatch(/No alarm can wake it.*until you open it/);
});
