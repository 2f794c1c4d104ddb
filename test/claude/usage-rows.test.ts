import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseUsageRow, skimUsageRows } from '../../src/claude/usage-rows.ts';
import { replyRow } from '../support/transcripts.mjs';

const usage = { input_tokens: 3, output_tokens: 5 };
const row = (more) => replyRow({ id: 'msg_1', usage, at: 1000, ...more }).trimEnd();
const decoy = { id: 'msg_2', model: 'other', type: 'assistant', usage: { input_tokens: 999 } };
const skimAll = (lines) => {
  const rows = [];
  skimUsageRows(lines, (found) => rows.push(found));
  return rows;
};
const skimUsageRow = (line) => skimAll([line])[0];

test('skimming leaves out a row only if the next one of its message counts as much', () => {
  const lines = [8, 8, 500, 20].map((output_tokens) => row({ usage: { ...usage, output_tokens } }));
  const outputs = skimAll([...lines, row({ id: 'msg_2', usage: { ...usage, output_tokens: 30 } })]);
  expect(outputs.map(({ used }) => used.counts[1])).toEqual([500, 20, 30]);
});

test.for([parseUsageRow, skimUsageRow])('a usage object elsewhere in a row is not its usage (%#)', (read) => {
  const expected = {
    id: 'msg_1',
    model: 'claude-opus-5-6',
    time: '1970-01-01T00:00:01.000Z',
    used: { counts: [3, 5, 0, 0, 0, 0] },
  };
  expect(read(row({ content: [{ type: 'tool_use', input: decoy }] }))).toMatchObject(expected);
  expect(read(row({ content: [{ type: 'text', text: row({ id: 'msg_3' }) }] }))).toMatchObject(expected);
  expect(read(row({ inputs: decoy }))).toMatchObject(expected);
  expect(read(row({ type: 'progress' }))).toBeUndefined();
  expect(read(row({ model: '<synthetic>' }))).toBeUndefined();
  expect(read(JSON.stringify({ parentUuid: null, type: 'user', toolUseResult: { message: decoy } }))).toBeUndefined();
});

test('a row glued to one that was torn anywhere is still read', () => {
  const torn = row({ id: 'msg_torn', content: [{ type: 'text', text: 'Hello' }] });
  for (let length = 0; length <= torn.length; length++) {
    expect(skimUsageRow(torn.slice(0, length) + row())?.id).toBe('msg_1');
  }
});

test('skimming agrees with parsing, and gives whole counts, whatever a reply holds', () => {
  const json = fc.jsonValue({ maxDepth: 2 });
  const field = fc.constantFrom('input_tokens', 'output_tokens', 'cache_creation', 'iterations', 'speed', 'usage');
  const content = fc.array(fc.oneof(json, fc.constant(decoy)), { maxLength: 3 });
  fc.assert(
    fc.property(fc.dictionary(field, fc.oneof(fc.nat(), json)), content, (used, blocks) => {
      const line = row({ usage: { ...usage, ...used }, content: blocks });
      expect(skimUsageRow(line)).toEqual(parseUsageRow(line));
      expect(skimUsageRow(line).used.counts.every((count) => Number.isInteger(count) && count >= 0)).toBe(true);
    }),
    { numRuns: 500 },
  );
});

test('damaged rows never throw', () => {
  fc.assert(
    fc.property(fc.nat(300), fc.nat(300), fc.oneof(fc.string(), fc.json()), (from, to, filler) => {
      for (const line of [filler, row().slice(0, from) + filler + row().slice(to)]) {
        expect(() => skimUsageRow(line)).not.toThrow();
      }
    }),
    { numRuns: 500 },
  );
});
