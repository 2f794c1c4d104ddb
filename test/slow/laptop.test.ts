import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, test } from 'vitest';
import { launchdStandIn } from '../support/launchd.ts';
import { DONE, night } from '../support/night.ts';
import { pmsetStandIn } from '../support/pmset.ts';
import { CLI } from '../support/sandbox.ts';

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
