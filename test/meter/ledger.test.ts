import { expect, test } from 'vitest';
import { Ledger } from '../../src/meter/ledger.ts';

test('thousands of calls stay apart as the ledger grows, is saved and is loaded', () => {
  let ledger = new Ledger();
  const outputAdded = (calls, output) => {
    const added = Array.from({ length: calls }, (_, call) => ledger.enter(`msg_${call}`, [call, output, 0, 0, 0, 0]));
    return added.reduce((total, counts) => total + (counts?.[1] ?? 0), 0);
  };
  expect(outputAdded(5000, 8)).toBe(40_000);
  expect(outputAdded(5000, 7)).toBe(0);
  ledger = new Ledger(ledger.toBytes());
  expect(outputAdded(6000, 10)).toBe(5000 * 2 + 1000 * 10);
  expect(outputAdded(6000, 10)).toBe(0);
});
