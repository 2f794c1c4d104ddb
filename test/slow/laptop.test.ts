import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, test } from 'vitest';
import { launchdStandIn } from '../support/launchd.ts';
import { mishaps } from '../support/mishaps.ts';
import { DONE, night } from '../support/night.ts';
import { pmsetStandIn } from '../support/pmset.ts';
import { CLI } from '../support/sandbox.ts';
import { adder } from '../support/tasks.ts';

describe.concurrent('a laptop', () => {
  test('starts nothing while shut and on battery, and runs once opened, in a folder with a decomposed name', async (context) => {
    const { expect } = context;
    const world = await night(context, { projectName: 'café 한글'.normalize('NFD') });
    const pmset = pmsetStandIn(world.box);
    pmset.become({ battery: '80%; discharging', dark: true });
    await world.claude.print('Build the parser');
    world.api.answer = () => DONE;
    const { id } = await world.box.json(['schedule', 'now']);
    await expect.poll(() => world.record(id).phase.why).toBe('the laptop is shut and on battery');
    expect([world.runs(), world.inhibitor.held(), world.record(id).run]).toEqual([[], [], undefined]);
    pmset.become({ battery: '80%; discharging' });
    expect((await world.ended(id)).state).toBe('done');
  });

  test("has its lid held from a queue's first task to its last, though only the second asked", async (context) => {
    const { expect } = context;
    const world = await mishaps(context, 'systemd');
    const add = adder(world.box);
    const isHeld = () => world.inhibitor.held().includes('handle-lid-switch');
    const tasks = [await add('One', '--at', '2h'), await add('Two', '--lid'), await add('Three')];
    await expect.poll(isHeld).toBe(true);
    await world.box.cli(['start', '--all'], { reject: true });
    await world.started();
    let lapses = 0;
    const watch = () => {
      if (world.noted('end').length === 3) return true;
      lapses += Number(!isHeld());
    };
    await world.until('the last run', watch, 120_000);
    for (const { id } of tasks) expect((await world.ended(id)).state).toBe('done');
    expect([lapses, world.inhibitor.held()]).toEqual([0, []]);
  }, 240_000);

  test('is woken for the first task alone, and not for one that only waits its turn', async (context) => {
    const { expect } = context;
    const world = await mishaps(context, 'portable');
    const pmset = pmsetStandIn(world.box);
    const add = adder(world.box);
    const alarmFor = ({ id }) => [Math.ceil(world.record(id).dueAt / 1000) * 1000 - 60_000];
    const [one, two] = [await add('One', '--at', '20h'), await add('Two', '--at', '70h')];
    await expect.poll(pmset.alarms).toEqual(alarmFor(one));
    await world.box.cli(['cancel', one.id], { reject: true });
    await expect.poll(pmset.alarms).toEqual(alarmFor(two));
    await world.box.cli(['cancel', two.id], { reject: true });

    world.hold(true);
    await world.schedule('now');
    await world.started();
    const { id } = await add('Three', '--at', 'now');
    const times = () => readFileSync(world.jobFile(id, 'times'), 'utf8').split(/\s/);
    await expect.poll(() => times()[0] * 1000).toBeGreaterThan(Date.now() + 120_000);
    expect([times()[4], pmset.alarms(), pmset.misuses()]).toEqual(['off', [], []]);
    world.hold(false);
    expect((await world.ended(id)).state).toBe('done');
  }, 240_000);

  test("that says it is a Mac has each of a Mac's parts tried by doctor --live", async (context) => {
    const { expect } = context;
    const { box, api } = await night(context, { systemd: false, projectName: 'Documents/app' });
    const launchd = await launchdStandIn(context, box);
    const pmset = pmsetStandIn(box);
    const shown = join(box.dir, 'shown');
    box.write(join(box.bin, 'osascript'), `#!/bin/sh\necho "$@" >${shown}\n`, 0o755);
    // This ps has no -E, and spells it e.
    box.write(join(box.bin, 'ps'), `#!/bin/sh\nexec /bin/ps $(echo "$@" | sed 's/-E/e/')\n`, 0o755);
    const asMac = box.write(
      join(box.dir, 'mac.cjs'),
      "Object.defineProperty(process, 'platform', { value: 'darwin' });",
    );
    api.answerSide = () => DONE;
    const { stdout } = await box.run('node', ['--require', asMac, CLI, 'doctor', '--live']);

    const pasted = stdout.split('```')[1];
    expect(pasted).toMatch(/^\novertime \S+ on darwin/);
    expect(pasted).toMatch(/A portable job can enter ~\/Documents\/app[\s\S]*Leave the terminal app open/);
    for (const part of [
      'launchd starts',
      'Writes are',
      'the lock',
      'the alarm',
      'a full wake',
      'may enter ~/Doc',
      'was sent',
    ]) {
      expect(pasted).toMatch(new RegExp(`^\\w+ +mac .*${part}`, 'm'));
    }
    expect(pasted).not.toContain(box.home);
    expect(readFileSync(shown, 'utf8')).toContain('This is a test');
    expect([pmset.alarms(), pmset.misuses(), await launchd.leftovers()]).toEqual([[], [], []]);
  });
});
