import { join } from 'node:path';
import { expect, test } from 'vitest';
import { withLock } from '../../src/system/lock.ts';
import { sandbox } from '../support/sandbox.ts';

test('a lock is waited for as long as the caller says, and giving up names it', async (context) => {
  const path = join(sandbox(context).dir, 'store');
  const order = [];
  const [patient] = await withLock(path, async () => {
    const waiting = withLock(path, () => order.push('second'));
    await expect(withLock(path, () => order.push('never'), 200)).rejects.toThrow(`has held ${path}.lock`);
    order.push('first');
    return [waiting];
  });
  await patient;
  expect(order).toEqual(['first', 'second']);
});
