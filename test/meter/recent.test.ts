import { rmSync, utimesSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { armBudget } from '../../src/budget/budget.ts';
import { fuseAfterTools } from '../../src/budget/fuse.ts';
import { cachePath, currentReading } from '../../src/meter/cache.ts';
import { totalOf } from '../../src/meter/prices.ts';
import { recentTotals } from '../../src/meter/recent.ts';
import { MINUTE } from '../../src/system/clock.ts';
import { freshHome, spendingSession, usageCosting } from '../support/spending.ts';
import { generateSession, replyRow } from '../support/transcripts.mjs';

const RECORD = 'model-calls/calls.jsonl.record';

/** $100 in 600 replies and 40 subagents, of which a0 has been silent longest. */
function longSession(context, silence = 0) {
  const session = spendingSession(freshHome(context));
  const age = (name, seconds) =>
    utimesSync(join(dirname(session.transcript), session.id, 'subagents', name), 0, Date.now() / 1000 - seconds);
  const rows = Array.from({ length: 600 }, (_, id) => replyRow({ id: `m${id}`, usage: usageCosting(0.1) }));
  session.append(rows.join(''));
  session.append('', RECORD);
  age(RECORD, 9000);
  for (let agent = 0; agent < 40; agent++) {
    session.spend(1, `agent-a${agent}.jsonl`);
    age(`agent-a${agent}.jsonl`, (40 - agent) * 20 + silence);
  }
  age('', 9000);
  const usd = (...more) => Math.round(totalOf(recentTotals(session.transcript, ...more).tally, {}).usd);
  expect(usd()).toBe(100);
  return { ...session, rows, usd };
}

test('a long session is followed without its whole reading', (context) => {
  const { transcript, truth, appendTurn } = generateSession(freshHome(context), { bytes: 12e6 });
  recentTotals(transcript);
  rmSync(cachePath(transcript));
  for (let turn = 0; turn < 60; turn++) {
    appendTurn();
    expect(totalOf(recentTotals(transcript).tally, {}).tokens).toBe(truth.tokens);
  }
  expect(() => rmSync(cachePath(transcript))).toThrow(/ENOENT/);
});

test.for([undefined, RECORD, 'agent-a39.jsonl', 'agent-new.jsonl'])('spending in %s shows at once', (file, context) => {
  const session = longSession(context);
  session.spend(5, file);
  expect(session.usd()).toBe(105);
});

test('a subagent that wakes is counted when it asks, and followed from then on', (context) => {
  const session = longSession(context);
  session.spend(5, 'agent-a0.jsonl');
  expect(session.usd('a0')).toBe(105);
  session.spend(5, 'agent-a0.jsonl');
  expect(session.usd()).toBe(110);
});

test('one that asks after a long wait, with nothing written yet, is followed too', (context) => {
  const session = longSession(context, 3600);
  expect(session.usd('a0')).toBe(100);
  session.spend(5, 'agent-a0.jsonl');
  expect(session.usd()).toBe(105);
});

test('one that never asks is counted within five minutes', (context) => {
  const session = longSession(context);
  session.spend(5, 'agent-a0.jsonl');
  expect(session.usd(undefined, Date.now() + 5 * MINUTE)).toBe(105);
});

test('a rewritten transcript is read anew', (context) => {
  const session = longSession(context);
  writeFileSync(session.transcript, session.rows.slice(0, 100).join(''));
  expect(session.usd()).toBe(50);
});

test('old rows that are written again do not blow the fuse', (context) => {
  const session = longSession(context);
  const baseline = currentReading(session.transcript).tally;
  armBudget(session.id, { cap: { unit: 'usd', value: 4 }, armedBy: 'user', baseline });
  session.append(session.rows.slice(0, 50).join(''));
  expect(fuseAfterTools(session.payload())).toBeUndefined();
  session.spend(4);
  expect(fuseAfterTools(session.payload())).toMatchObject({ halt: { cap: 'budget' } });
});
