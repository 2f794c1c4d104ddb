import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { buildSync } from 'esbuild';
import { expect, test } from 'vitest';
import { psTable } from '../../src/system/process-table.ts';
import { identify, isAlive, signal, stopMarked } from '../../src/system/processes.ts';
import { ROOT, sandbox } from '../support/sandbox.ts';

const IDLE = 'console.log(process.pid); setInterval(() => {}, 1000);';

/** Starts a program and returns it with the pid that it prints. */
async function start(context, file, args, env = {}) {
  const child = spawn(file, args, { env: { PATH: '/usr/bin:/bin', ...env }, stdio: ['ignore', 'pipe', 'ignore'] });
  const printed = Number(String((await once(child.stdout, 'data'))[0]));
  const known = identify(printed);
  context.onTestFinished(() => {
    child.kill('SIGKILL');
    if (known && isAlive(known)) signal(printed, 'SIGKILL');
  });
  return { child, printed, known };
}

test('a process is known by its start, whatever its name', async (context) => {
  const odd = join(sandbox(context).bin, 'a) Z (b');
  symlinkSync(process.execPath, odd);
  const { child, known } = await start(context, odd, ['-e', IDLE]);
  expect(isAlive(known)).toBe(true);
  expect(isAlive({ ...known, start: `${known.start}0` })).toBe(false);
  child.kill();
  await once(child, 'exit');
  expect(isAlive(known)).toBe(false);
  expect([0, -1, 1.5, Number.NaN].map(identify)).toEqual(Array(4).fill(undefined));
});

test('a zombie is dead', async (context) => {
  const { printed } = await start(context, 'sh', ['-c', 'sleep 0.3 & echo $!; exec sleep 60']);
  await expect.poll(() => identify(printed)).toBeUndefined();
  expect(psTable('e').startOf(printed)).toBeUndefined();
});

test('stopMarked ends marked processes and their descendants, and nothing else', async (context) => {
  const id = randomUUID();
  const node = (script, env, ...args) => start(context, process.execPath, ['-e', script, ...args], env);
  const stubborn = `process.on('SIGTERM', () => {}); ${IDLE}`;
  const detach = `require('child_process').spawn(process.execPath, ['-e', ${JSON.stringify(stubborn)}],
    { env: {}, detached: true, stdio: 'inherit' })`;
  const [unmarkedChild, longerId, onlyNamed] = await Promise.all([
    node(detach, { OVERTIME_JOB: id }),
    node(IDLE, { OVERTIME_JOB: `${id}0`, MY_OVERTIME_JOB: id }),
    node(IDLE, {}, `OVERTIME_JOB=${id}`),
  ]);
  const parent = identify(unmarkedChild.child.pid);

  const byPs = psTable(process.platform === 'darwin' ? '-E' : 'e');
  const marked = byPs.list(`OVERTIME_JOB=${id}`).filter((row) => row.marked);
  expect(marked).toEqual([{ pid: parent.pid, parent: process.pid, marked: true }]);
  expect(byPs.startOf(parent.pid)).toMatch(/\d\d:\d\d:\d\d \d{4}$/);

  await stopMarked(id, 200);
  expect([parent, unmarkedChild.known, longerId.known, onlyNamed.known].map(isAlive)).toEqual([
    false,
    false,
    true,
    true,
  ]);
});

test('stopMarked spares its caller and the ancestors, though they are marked', async (context) => {
  const box = sandbox(context);
  const outfile = join(box.dir, 'processes.cjs');
  buildSync({ entryPoints: [join(ROOT, 'src/system/processes.ts')], bundle: true, platform: 'node', outfile });
  const script = `node -e "require('${outfile}').stopMarked(process.env.OVERTIME_JOB, 200)" && echo spared`;
  expect((await box.run('sh', ['-c', script], { env: { OVERTIME_JOB: randomUUID() } })).stdout).toBe('spared');
});
