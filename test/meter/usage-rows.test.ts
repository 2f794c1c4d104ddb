import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseUsageRow } from '../../src/meter/usage-rows.ts';
import { skimUsageRows } from '../../src/meter/usage-skim.ts';
import { replyRow } from '../support/transcripts.mjs';

const usage = { input_tokens: 3, cache_creation_input_tokens: 0, cache_read_input_tokens: 0, output_tokens: 5 };
const row = (more) => replyRow({ id: 'msg_1', usage, at: 1000, ...more }).trimEnd();
const decoy = { id: 'msg_2', model: 'other', type: 'assistant', usage: { ...usage, input_tokens: 999 } };
const skimUsageRow = (line) => skimUsageRows([line])[0];

const lifetimes = { ephemeral_1h_input_tokens: 7, ephemeral_5m_input_tokens: 2 };
const current = {
  ...usage,
  output_tokens_details: { thinking_tokens: 1 },
  server_tool_use: { web_search_requests: 2, web_fetch_requests: 1 },
  service_tier: 'standard',
  cache_creation: lifetimes,
  inference_geo: 'us',
  iterations: [{ input_tokens: 70, output_tokens: 80, cache_creation: lifetimes, type: 'message' }],
  speed: 'fast',
  fallback_credit: null,
};
const advice = { ...usage, type: 'advisor_message', model: 'other' };
const older = {
  input_tokens: 3,
  cache_creation_input_tokens: 9,
  cache_read_input_tokens: 4,
  cache_creation: { ephemeral_5m_input_tokens: 2, ephemeral_1h_input_tokens: 7 },
  output_tokens: 5,
  service_tier: 'standard',
};

test.for([
  [current, { counts: [3, 5, 0, 9, 7, 2], fast: true, usOnly: true }],
  [older, { counts: [3, 5, 4, 9, 7, 0], fast: false, usOnly: false }],
])('a reply in a known layout is skimmed (%#)', ([layout, used]) => {
  const line = row({ usage: layout, cwd: '/home/{app}', toolLimits: { tools: ['*'] } });
  expect(skimUsageRow(line).used).toEqual(used);
});

test('skimming leaves out a row only if a later one of its message counts as much', () => {
  const lines = [8, 8, 500, 20].map((output_tokens) => row({ usage: { ...usage, output_tokens } }));
  const outputs = skimUsageRows([...lines, row({ id: 'msg_2', usage: { ...usage, output_tokens: 30 } })]);
  expect(outputs.map(({ used }) => used.counts[1])).toEqual([500, 20, 30]);
});

test('nor if it counts more input, or has another reply glued to it', () => {
  const lines = [row({ usage: { ...usage, input_tokens: 90 } }), row().slice(0, -9) + row({ id: 'msg_2' }), row()];
  expect(skimUsageRows(lines)).toEqual(lines.map(parseUsageRow));
});

test.for([parseUsageRow, skimUsageRow])("an advisor's usage comes as a row of its own (%#)", (read) => {
  const { advisors } = read(row({ usage: { ...current, iterations: [...current.iterations, advice, null] } }));
  expect(advisors).toMatchObject([{ model: 'other', used: { counts: [3, 5, 0, 0, 0, 0] } }]);
});

test('a torn row supersedes nothing', () => {
  const torn = row({ usage: { ...usage, output_tokens: 500 } }).slice(0, -1);
  expect(skimUsageRows([row(), torn])).toEqual([parseUsageRow(row())]);
});

test.for([parseUsageRow, skimUsageRow])('a usage object elsewhere in a row is not its usage (%#)', (read) => {
  const expected = {
    id: 'msg_1',
    model: 'claude-opus-5-6',
    time: '1970-01-01T00:00:01.000Z',
    used: { counts: [3, 5, 0, 0, 0, 0] },
  };
  expect(read(row({ content: [{ type: 'tool_use', input: decoy }] }))).toMatchObject(expected);
  expect(read(row({ content: [{ type: 'tool_use', input: { ...decoy, after: '{{' } }] }))).toMatchObject(expected);
  expect(read(row({ content: [{ type: 'text', text: row({ id: 'msg_3' }) }] }))).toMatchObject(expected);
  expect(read(row({ inputs: decoy }))).toMatchObject(expected);
  expect(read(row({ type: 'progress' }))).toBeUndefined();
  expect(read(row({ model: '<synthetic>' }))).toBeUndefined();
  expect(read(JSON.stringify({ parentUuid: null, type: 'user', toolUseResult: { message: decoy } }))).toBeUndefined();
});

test.for([
  row({ id: 'msg_torn', usage: current, content: [{ type: 'text', text: 'Hello' }] }),
  JSON.stringify({ type: 'api-request', params: { max_tokens: 9 } }),
])('a row glued to one that was torn anywhere is still read (%#)', (torn) => {
  for (let length = 0; length <= torn.length; length++) {
    expect(skimUsageRow(torn.slice(0, length) + row())).toEqual(parseUsageRow(row()));
  }
});

test('skimming agrees with parsing, and gives whole counts, whatever a reply holds', () => {
  const json = fc.jsonValue({ maxDepth: 2 });
  const value = fc.oneof(fc.nat(), fc.maxSafeNat(), fc.constantFrom('fast', 'us', lifetimes, decoy, [advice]), json);
  const changes = (...names) => fc.dictionary(fc.constantFrom(...names), value, { maxKeys: 2 });
  const content = fc.array(fc.oneof(json, fc.constant(decoy)), { maxLength: 2 });
  const replies = fc.tuple(
    fc.constantFrom(usage, current, older),
    changes(...Object.keys(current), 'usage', 'novel'),
    changes('cwd', 'timestamp', 'toolLimits'),
    content,
  );
  fc.assert(
    fc.property(replies, ([layout, used, more, blocks]) => {
      const line = row({ usage: { ...layout, ...used }, content: blocks, ...more });
      expect(skimUsageRow(line)).toEqual(parseUsageRow(line));
      expect(skimUsageRow(line).used.counts.every((count) => Number.isInteger(count) && count >= 0)).toBe(true);
    }),
    { numRuns: 2000 },
  );
});

test('damaged rows never throw', () => {
  const whole = row({ usage: current });
  const place = fc.nat(whole.length);
  fc.assert(
    fc.property(place, place, fc.oneof(fc.string(), fc.json()), (from, to, filler) => {
      for (const line of [filler, whole.slice(0, from) + filler + whole.slice(to)]) {
        expect(() => skimUsageRow(line)).not.toThrow();
      }
    }),
    { numRuns: 500 },
  );
});

test('a row with thousands of fields, or deep ones, is read', () => {
  const many = Object.fromEntries(Array.from({ length: 1200 }, (_, field) => [`f${field}`, 0]));
  const deep = JSON.parse(`${'['.repeat(500)}${']'.repeat(500)}`);
  for (const line of [row({ usage: { ...usage, ...many, deep } }), row({ ...many, deep })]) {
    expect(skimUsageRow(line)).toEqual(parseUsageRow(row()));
  }
});
