import { cpSync, readdirSync, readFileSync, rmSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { beforeEach, expect, test } from 'vitest';
import { sideDir } from '../../src/claude/config/folders.ts';
import { meter, spendBetween } from '../../src/meter/meter.ts';
import { saveSetting } from '../../src/settings/save.ts';
import { stateFile } from '../../src/state/paths.ts';
import { freshHome, spendingSession } from '../support/spending.ts';
import { generateSession, replyRow } from '../support/transcripts.mjs';

let home: string;
beforeEach((context) => {
  home = freshHome(context);
});

const tokensOf = (groups) => Object.fromEntries(Object.entries(groups).map(([name, { tokens }]) => [name, tokens]));
const figures = ({ usd, unknownModels, byModel, byAgent, ...counts }) => ({
  ...counts,
  byModel: tokensOf(byModel),
  byAgent: tokensOf(byAgent),
});
/** Enough for the meter to save its place. */
const FILLER = `${JSON.stringify({ type: 'user', text: 'x'.repeat(70_000) })}\n`;

test('tokens equal the truth at any seed, as the session grows and after it is replaced', () => {
  for (const seed of [1, 2, 3]) {
    const session = generateSession(home, { seed, bytes: 700_000 * seed });
    for (let turn = 0; turn < 30; turn++) {
      expect(figures(meter(session.transcript))).toEqual(session.truth);
      session.appendTurn();
    }
  }
});

test('the total does not depend on where the writes were cut', () => {
  const source = generateSession(home, { bytes: 400_000 });
  const bytes = readFileSync(source.transcript);
  fc.assert(
    fc.property(fc.array(fc.nat(bytes.length), { maxLength: 12 }), (cuts) => {
      const session = spendingSession(home);
      let written = 0;
      for (const cut of [...cuts.sort((a, b) => a - b), bytes.length]) {
        session.append(bytes.subarray(written, cut));
        written = cut;
        meter(session.transcript);
      }
      expect(meter(session.transcript).tokens).toBe(source.truth.byAgent.main);
    }),
    { numRuns: 20 },
  );
});

test('a message counts once, at its largest, across rows, files and readings', () => {
  const session = spendingSession(home);
  session.reply({ input_tokens: 10, output_tokens: 8 }, { id: 'one' });
  session.append(FILLER);
  expect(meter(session.transcript).tokens).toBe(18);
  for (let other = 0; other < 100; other++) session.reply({ input_tokens: 1 });
  session.reply({ input_tokens: 10, output_tokens: 500 }, { id: 'one' }, 'agent-a.jsonl');
  session.append(FILLER);
  expect(meter(session.transcript).tokens).toBe(610);
  session.reply({ input_tokens: 10, output_tokens: 400 }, { id: 'one' }, 'workflows/w/agent-b.jsonl');
  session.reply({ input_tokens: 7 }, {}, 'workflows/w/agent-b.jsonl');
  expect(tokensOf(meter(session.transcript).byAgent)).toEqual({ main: 118, a: 492, b: 7 });
});

test.for([0, 300_000])('replies that a gateway gives one id each count, with a request id or none (%i)', (padding) => {
  const session = spendingSession(home);
  const content = [{ type: 'text', text: 'x'.repeat(padding) }];
  const usage = { input_tokens: 10, cache_creation_input_tokens: 0, cache_read_input_tokens: 0, output_tokens: 5 };
  for (const [requestId, requestRef] of [['req_1'], ['req_2'], ['req_2', 'a'], [undefined, 'b']]) {
    const row = replyRow({ id: 'same', usage, content, requestId });
    session.append(
      (requestRef ? row.replace(',"type":"assistant"', `,"requestRef":"${requestRef}"$&`) : row).repeat(2),
    );
  }
  expect(meter(session.transcript).tokens).toBe(60);
});

test('a last row with no newline counts once, and so do rows around a huge line', () => {
  const session = spendingSession(home);
  session.append(FILLER + replyRow({ id: 'one', usage: { input_tokens: 5 } }).trimEnd());
  expect(meter(session.transcript).tokens).toBe(5);
  session.append(`\r\n${'x'.repeat(17 * 2 ** 20)}\n`);
  session.reply({ input_tokens: 2 }, { content: [{ type: 'text', text: 'y'.repeat(600_000) }] });
  expect(meter(session.transcript).tokens).toBe(7);
});

test('a rewritten, copied or shortened session meters to what its files hold', () => {
  const { transcript, truth } = generateSession(home, { bytes: 300_000 });
  meter(transcript);
  const text = readFileSync(transcript, 'utf8');
  writeFileSync(transcript, text.replaceAll('"cwd":"', '"cwd":"/moved'));
  expect(meter(transcript).tokens).toBe(truth.tokens);

  const copy = join(home, 'copy.jsonl');
  writeFileSync(copy, text);
  cpSync(sideDir(transcript), sideDir(copy), { recursive: true });
  expect(meter(copy)).toEqual(meter(transcript));

  rmSync(sideDir(transcript), { recursive: true });
  expect(meter(transcript).tokens).toBe(truth.byAgent.main);
  truncateSync(transcript);
  expect(meter(transcript).tokens).toBe(0);
});

test('a damaged or unwritable cache changes nothing', () => {
  const { transcript, truth } = generateSession(home, { bytes: 300_000 });
  meter(transcript);
  const folder = stateFile('spend');
  const cache = join(folder, readdirSync(folder)[0]);
  const saved = readFileSync(cache);
  for (const damaged of ['', 'null\n', saved.subarray(0, 100), saved.subarray(0, -32)]) {
    writeFileSync(cache, damaged);
    expect(meter(transcript).tokens).toBe(truth.tokens);
  }
  rmSync(folder, { recursive: true });
  writeFileSync(folder, '');
  expect(meter(transcript).tokens).toBe(truth.tokens);
});

test.for([
  ['claude-opus-5-6', { input_tokens: 1e6, output_tokens: 1e6, cache_read_input_tokens: 1e6 }, 24.2],
  ['claude-opus-5-6', { cache_creation_input_tokens: 1e6 }, 5],
  ['claude-opus-5-6', { cache_creation_input_tokens: 2e6, cache_creation: { ephemeral_1h_input_tokens: 1e6 } }, 13],
  ['claude-opus-5-6', { input_tokens: 1e6, speed: 'fast' }, 8],
  ['claude-sonnet-5-6', { input_tokens: 1e6, speed: 'fast' }, 2],
  ['claude-opus-5-6', { input_tokens: 1e5, inference_geo: 'us', server_tool_use: { web_search_requests: 1 } }, 0.45],
  ['claude-haiku-5-5', { input_tokens: 100_000 }, 0.01],
  ['claude-haiku-5-5', { input_tokens: 100_001 }, 0.0500005],
  ['claude-haiku-4-5-20251001', { input_tokens: 1e6 }, 1],
  ['us.anthropic.claude-opus-4-5-20251101-v1:0', { input_tokens: 1e6 }, 5.5],
  ['global.anthropic.claude-opus-4-5-20251101-v1:0', { input_tokens: 1e6 }, 5],
  ['eu.anthropic.claude-sonnet-4-20250514-v1:0', { input_tokens: 1e6 }, 3],
  ['claude-sonnet-4-6[1m]', { input_tokens: 1e6 }, 3],
])('%s with %j costs %d dollars', ([model, usage, usd]) => {
  const session = spendingSession(home);
  session.reply(usage, { model });
  expect(meter(session.transcript)).toMatchObject({ usd, unknownModels: [] });
});

test.for(['claude-opus-5-9', 'constructor'])(
  '%s costs as much as the dearest model until it has a price',
  async (model) => {
    const session = spendingSession(home);
    session.reply({ output_tokens: 1e6 }, { model });
    session.append(FILLER);
    expect(meter(session.transcript)).toMatchObject({ usd: 50, unknownModels: [model] });
    await saveSetting('prices', JSON.stringify({ [model]: { input: 1, output: 7 } }));
    expect(meter(session.transcript)).toMatchObject({ usd: 7, unknownModels: [] });
  },
);

test('spend between two moments has its own totals and a bounded series that ends at them', () => {
  const session = spendingSession(home);
  for (let at = 1; at <= 1000; at++) session.reply({ output_tokens: 50 }, { at }, at % 2 ? 'agent-a.jsonl' : undefined);
  const { tokens, usd, series, byModel } = spendBetween(session.transcript, 101, 901);
  expect({ tokens, usd }).toEqual({ tokens: 40_050, usd: 0.801 });
  expect(tokensOf(byModel)).toEqual({ 'claude-opus-5-6': tokens });
  expect(series.length).toBeLessThanOrEqual(200);
  expect(series.at(-1)).toEqual({ at: 901, tokens, usd });
  expect(series.map((point) => point.tokens)).toEqual(series.map(({ at }) => (at - 100) * 50));
  expect(spendBetween(session.transcript, 2000, 3000)).toMatchObject({ tokens: 0, series: [] });
});

test('a reply glued to a long tool result that was torn is counted', (context) => {
  const session = spendingSession(freshHome(context));
  session.append(`{"parentUuid":null,"type":"user","message":{"content":"${'x'.repeat(20_000)}`);
  session.reply({ input_tokens: 3, output_tokens: 5 }, { content: [{ type: 'text', text: 'y'.repeat(20_000) }] });
  expect(meter(session.transcript).tokens).toBe(8);
});
