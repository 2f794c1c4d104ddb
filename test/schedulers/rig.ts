import { randomBytes } from 'node:crypto';
import { existsSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'esbuild';
import { execaSync } from 'execa';
import { HOUR, MINUTE } from '../../src/system/clock.ts';
import { readText } from '../../src/system/files.ts';
import { readHold } from '../../src/system/keep-awake.ts';
import { signal } from '../../src/system/processes.ts';
import { waitFor } from '../../src/system/wait.ts';
import { fakeInhibitor } from '../support/inhibitor.ts';
import { launchdStandIn, realLaunchd } from '../support/launchd.ts';
import { pmsetStandIn } from '../support/pmset.ts';
import { ROOT, sandbox } from '../support/sandbox.ts';
import { realSystemd } from '../support/systemd.ts';

export const ODD_NAME = `Zoë's "100%h" $HOME a=b <&> \\n`;
export const ON_MAC = process.platform === 'darwin';

const driver = build({
  entryPoints: [join(import.meta.dirname, 'driver.ts')],
  bundle: true,
  write: false,
  minify: true,
  platform: 'node',
  format: 'cjs',
});

/** A sandbox with an awkward home, a scheduler's manager, and a package whose step follows a plan. */
export async function rig(context, name, { standIn = !ON_MAC } = {}) {
  const { expect } = context;
  const box = sandbox(context, { homeName: ODD_NAME });
  const cli = box.write(join(box.home, 'package/dist/cli.cjs'), (await driver).outputFiles[0].contents);
  symlinkSync(join(ROOT, 'units'), join(box.home, 'package/units'));
  const inhibitor = fakeInhibitor(box);
  const pmset = name === 'systemd' ? undefined : pmsetStandIn(box);

  /** The processes that name this sandbox. */
  const processes = () =>
    execaSync('ps', ['-A', '-ww', '-o', 'pid=', '-o', 'args='])
      .stdout.split('\n')
      .filter((command) => command.includes(`${box.dir}/`))
      .map((command) => ({ pid: Number.parseInt(command, 10), command }));
  async function killAll() {
    await waitFor(() => processes().filter(({ pid }) => signal(pid, 'SIGKILL')).length === 0, MINUTE);
  }
  box.defer(killAll);

  const call = async (verb, values = [], { node = process.execPath, scheduler = name, ...more } = {}) => {
    const args = [scheduler, ...values].map((value) => JSON.stringify(value));
    const { failed, stdout, stderr } = await box.run(node, [cli, verb, ...args], more);
    if (failed) throw new Error(stderr);
    return JSON.parse(stdout);
  };
  const managers = {
    systemd: realSystemd,
    launchd: standIn ? launchdStandIn : realLaunchd,
    portable: () => ({ crash: killAll, up: () => {}, leftovers: () => [] }),
  };
  const manager = await managers[name](context, box);

  /** Writes a job's folder. `plan` lists the actions of each step in turn (driver.ts). */
  function job(plan, { dueIn = HOUR, state = box.state, ...more } = {}) {
    const id = randomBytes(4).toString('hex');
    const dir = join(state, 'jobs', id);
    const dueAt = Date.now() + dueIn;
    const timer = { id, dueAt, giveUpAt: dueAt + HOUR, keepAwake: true, wake: true, batteryFloor: 0, ...more };
    const write = (file, text = '') => box.write(join(dir, file), text);
    const has = (file) => existsSync(join(dir, file));
    const steps = () => (readText(join(dir, 'steps.jsonl')) ?? '').split('\n').slice(0, -1).map(JSON.parse);
    write('plan.json', JSON.stringify({ timer, plan }));
    write('env.json', '{}');
    return {
      ...{ id, dir, timer, write, has, steps },
      hold: () => readHold(dir),
      verdict: () => readFileSync(join(dir, 'final'), 'utf8'),
      /** Waits until that many steps have come and gone. */
      rested: (count) =>
        expect.poll(() => [steps().length, has('stepping'), has('ticking')]).toEqual([count, false, false]),
    };
  }

  async function arm(plan, options) {
    const made = job(plan, options);
    await call('arm', [made.timer]);
    return made;
  }

  async function expectNothingLeft(...jobs) {
    const files = ['setup', 'env.json', 'permissions.json', 'rules-path', 'held', 'alarm'];
    await expect.poll(() => jobs.flatMap(({ has }) => files.filter(has))).toEqual([]);
    await expect.poll(manager.leftovers).toEqual([]);
    await expect.poll(processes).toEqual([]);
    expect(inhibitor.held()).toEqual([]);
    if (pmset) expect([pmset.alarms(), pmset.misuses()]).toEqual([[], []]);
    expect(existsSync(join(box.home, 'overtime-rules.md'))).toBe(false);
  }

  return { box, cli, manager, inhibitor, pmset, call, job, arm, processes, expectNothingLeft };
}
