import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import * as v from 'valibot';
import { expect, test } from 'vitest';
import { Limit, waitingHelps } from '../../src/limits/limit.ts';
import { limitInRecord, windDownInRecord } from '../../src/limits/structured.ts';
import { realClaude } from '../support/claude.ts';
import { inSeconds, unified } from '../support/mock-api.ts';
import { sandbox } from '../support/sandbox.ts';

const resetsAt = inSeconds(3600);
const until = (kind) => ({ kind, resetsAt: resetsAt * 1000 });
const capped = unified({ 'overage-disabled-reason': 'org_level_disabled_until' });
const empty = unified({ 'overage-disabled-reason': 'out_of_credits' });
const grace = unified({ 'grace-status': 'active', 'grace-5h-utilization': 0.3, '5h-utilization': 1 });
const rowsOf = (text) => text.trim().split('\n').map(JSON.parse);

test.for([
  ['the five-hour limit', { kind: 'five_hour' }, until('session')],
  ['the weekly limit', { kind: 'seven_day' }, until('weekly')],
  ["a model's limit", { kind: 'seven_day_opus' }, until('model')],
  ['a full window blamed on the spend cap', { kind: 'five_hour', headers: capped }, until('session')],
  ['the spend cap', { kind: 'overage', headers: capped }, { kind: 'spend' }],
  ['no credits left', { kind: 'overage', headers: empty }, until('spend')],
  ['throttling', { kind: 429 }, { kind: 'backoff' }],
  ['overload', { kind: 529 }],
  ['a login error', { kind: 401 }],
  ['a warning', { kind: 'warning' }],
  ['a reply paid from credits', { kind: 'using_credits' }],
  ['a reply that is a limit message', { text: "You've hit your 5-hour limit · resets 3pm (UTC)" }],
  ['a wind-down', { headers: grace }, undefined, until('session')],
])("the real Claude Code's stream and transcript on %s", async ([, reply, expected, windDown], context) => {
  const box = sandbox(context);
  const claude = await realClaude(context, box);
  claude.api.answer = () => ({ ...reply, resetsAt });
  const args = ['-p', '--output-format', 'stream-json', '--verbose'];
  const { stdout } = await box.run(claude.file, args, { input: 'go', env: { CLAUDE_CODE_MAX_RETRIES: '0' } });
  const events = rowsOf(stdout);
  const rows = rowsOf(readFileSync(claude.transcript(events[0].session_id), 'utf8'));
  const limitsIn = (records) => records.flatMap((record) => limitInRecord(record, Date.now()) ?? []);

  expect(limitsIn(rows)).toEqual(expected ? [expected] : []);
  // The result has only the text, which drops the seconds.
  const worded = { ...expected, resetsAt: expected?.resetsAt && expected.resetsAt - (expected.resetsAt % 60_000) };
  expect(limitsIn(events)).toEqual(expected ? [expected, expected, worded] : []);
  expect(events.map(windDownInRecord).find(Boolean)).toEqual(windDown);
});

test("an older version's row is read from its text, as of when it was written", () => {
  const row = {
    type: 'assistant',
    isApiErrorMessage: true,
    timestamp: '2026-03-01T20:00:00Z',
    quotaLimits: 'of another shape',
    message: { content: [{ type: 'text', text: '5-hour limit reached ∙ resets 10:30pm (UTC)' }] },
  };
  expect(limitInRecord(row, Date.parse('2026-03-05'))).toEqual({
    kind: 'session',
    resetsAt: Date.parse('2026-03-01T22:30Z'),
  });
});

test("the transcript's note to wrap up is a wind-down, and its release is not", () => {
  const note = (usageLimitNote) => windDownInRecord({ type: 'user', isMeta: true, usageLimitNote });
  expect([note('wrap_up'), note('release')]).toEqual([{ kind: 'session' }, undefined]);
});

test.for(['allowed', 'allowed_warning'])(
  'an %s event is no limit, though it has a reset and credits are off',
  (status) => {
    const info = { status, resetsAt, rateLimitType: 'seven_day', overageStatus: 'rejected', isUsingOverage: false };
    expect(limitInRecord({ type: 'rate_limit_event', rate_limit_info: info }, 0)).toBeUndefined();
  },
);

test('a record marked as a usage limit counts in any wording', () => {
  const result = { type: 'result', is_error: true, api_error: 'usage_limit_reached', result: 'Paused. Resets in 2h.' };
  expect(limitInRecord(result, 0)).toEqual({ kind: 'session', resetsAt: 7_200_000 });
  const seat = limitInRecord({ ...result, result: 'No.', api_error_params: { limit_kind: 'seat_tier' } }, 0);
  expect([seat, waitingHelps(seat)]).toEqual([{ kind: 'spend' }, false]);
});

test('fields of any shape give a valid limit or none', () => {
  const junk = fc.jsonValue({ maxDepth: 2 });
  const quota = fc.oneof(junk, fc.record({ status: fc.constant('rejected'), resetsAt: junk, rateLimitType: junk }));
  const type = fc.constantFrom('assistant', 'result', 'rate_limit_event');
  const fields = {
    error: junk,
    message: junk,
    result: junk,
    timestamp: junk,
    quotaLimits: quota,
    rate_limit_info: quota,
  };
  fc.assert(
    fc.property(fc.oneof(junk, fc.record({ type, is_error: fc.constant(true), ...fields })), (record) => {
      expect(v.is(v.optional(Limit), limitInRecord(record, 0))).toBe(true);
    }),
  );
});
