import { rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, test } from 'vitest';
import { jobScript } from '../../src/schedulers/setup.ts';
import { need } from '../support/needs.ts';
import { rig } from './rig.ts';

/** A job as if armed with `node`, one failure short of the end, and a way to tick it. */
async function armedWith(context, node, options) {
  const made = await rig(context, 'portable');
  const { box, cli } = made;
  const job = made.job([['done']], options);
  const setup = [`node=${join(box.home, node)}`, `cli=${cli}`, `env=HOME=${box.home}`, `env=PATH=${box.env.PATH}`];
  job.write('setup', `scheduler=portable\n${setup.join('\n')}\n`);
  job.write('times', `${Math.round(job.timer.dueAt / 1000)} 0 off 0\n`);
  job.write('failures', '1\n'.repeat(4));
  const script = job.write('job.sh', jobScript());
  return { ...made, job, script, tick: () => box.run('/bin/sh', [script, 'tick']) };
}

describe.concurrent('job.sh', () => {
  test.for(['removed', 'broken'])('a %s Node is replaced by one on the PATH', async (how, context) => {
    const { box, job, tick } = await armedWith(context, 'Cellar/node/20/bin/node');
    if (how === 'broken') box.write(join(box.home, 'Cellar/node/20/bin/node'), '#!/bin/sh\nexit 134\n', 0o755);
    await tick();
    context.expect(job.verdict()).toMatch(/^done/);
  });

  test('or by another version beside it', async (context) => {
    const { box, job, tick } = await armedWith(context, 'nvm/v20/bin/node');
    rmSync(join(box.bin, 'node'));
    box.write(join(box.home, 'nvm/v22/bin/npm'), '');
    symlinkSync(process.execPath, join(box.home, 'nvm/v22/bin/node'));
    await tick();
    context.expect(job.verdict()).toMatch(/^done/);
  });

  test('a recorded pid that another process has since got holds nothing up', async (context) => {
    const { box, job, script } = await armedWith(context, 'node');
    job.write('stepping', `${process.pid}\n`);
    await box.run('/bin/sh', ['-c', 'echo $$ >"$1/ticking"; exec /bin/sh "$0" tick', script, job.dir]);
    context.expect(job.verdict()).toMatch(/^done/);
  });

  test('a missing package fails the job, but not before it is due', async (context) => {
    const { expect } = context;
    const { job, cli, tick, expectNothingLeft } = await armedWith(context, 'node');
    rmSync(cli);
    await tick();
    expect(job.has('final')).toBe(false);
    job.write('times', '1 0 off 0\n');
    job.write('failures', '1\n'.repeat(4));
    await tick();
    expect(job.verdict()).toMatch(/^failed\n\d+\nNode or overtime-ctl is no longer installed/);
    await expectNothingLeft(job);
  });

  test('a full disk ends the job with a verdict', async (context) => {
    const { box, job, script } = await armedWith(context, 'node', { dueIn: 0 });
    const unshare = (...args) => box.run('unshare', ['--map-root-user', '--mount', ...args]);
    need(context, !(await unshare('true')).failed, 'user namespaces');
    rmSync(join(job.dir, 'failures'));
    const fill = `cd "$1"; mount -t tmpfs -o size=256k tmpfs "$1"; cp ./* "$1"; cat /dev/zero >"$1/filler"
      /bin/sh "$2" tick; cat "$1/final"; ls "$1"`;
    const { stdout } = await unshare('sh', '-c', fill, 'sh', job.dir, script);
    context.expect(stdout).toMatch(/^failed\n\d+\n.*Is the disk full\?/);
    context.expect(stdout).not.toMatch(/env\.json|setup/);
  });
});
