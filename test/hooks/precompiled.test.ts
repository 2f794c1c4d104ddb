import { cpSync, readdirSync, statSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { ROOT, sandbox } from '../support/sandbox.ts';

test('bytecode is reused, but not once it is cut short or its bundle has changed', async (context) => {
  const box = sandbox(context);
  const loader = join(box.dir, 'hook-status-line.cjs');
  cpSync(join(ROOT, 'dist/hook-status-line.cjs'), loader);
  const publish = (word) => box.write(join(box.dir, 'hook-status-line.body.cjs'), `console.log('${word}')`);
  const run = async () => (await box.run('node', [loader])).stdout;

  publish('old');
  expect(await run()).toBe('old');
  const saved = join(box.state, 'bytecode', readdirSync(join(box.state, 'bytecode'))[0]);
  const { ino, size } = statSync(saved);
  expect(await run()).toBe('old');
  expect(statSync(saved).ino).toBe(ino);

  truncateSync(saved, size - 40);
  expect(await run()).toBe('old');
  publish('new');
  expect(await run()).toBe('new');
});
