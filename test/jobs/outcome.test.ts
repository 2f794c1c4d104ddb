import { expect, test } from 'vitest';
import { reserveReached } from '../../src/jobs/decide/caps.ts';
import { describeEnd, describeState, outcomeOf, remedyOf } from '../../src/jobs/outcome.ts';
import { aJob, aRun, NOW } from '../support/job.ts';

test('only a job whose verify passed is plainly done', () => {
  const stateWith = (verification) => describeState({ state: 'done', job: aJob({ run: aRun({ verification }) }) });
  expect([{ output: '' }, undefined].map(stateWith)).toEqual(['done', 'done, unchecked']);
});

test('a job that its reserve halted is not to be started before the reset', () => {
  const reason = reserveReached(aJob({ terms: { reserve: 20 } }), { fiveHour: { percent: 85, resetsAt: NOW } });
  expect(remedyOf({ id: 'abc234', verdict: { state: 'halted', reason } }).advice).toContain('has reset');
});

test('a done job says so if its work is uncommitted', () => {
  const job = aJob({ terms: { verify: 'make' }, run: aRun({ verification: { output: '' }, uncommitted: ['a.ts'] }) });
  expect(outcomeOf({ id: job.id, state: 'done', job, verdict: { state: 'done' } })).toBe(
    'Done: `make` passed. It left its work in 1 file uncommitted (a.ts).',
  );
});

test('the end is told plainly, and with a remedy where the job needs one', () => {
  const end = (state, reason, run) =>
    describeEnd({ id: 'abc234', state, job: aJob({ run }), verdict: { state, reason } });
  expect(end('cancelled', 'You cancelled it.')).toBe('You cancelled it.');
  expect(end('blocked', 'Tabs or…', aRun({ question: 'Tabs or spaces?' }))).toBe(
    'Blocked: Tabs or spaces?\nAnswer it: overtime-ctl reply abc234 "your answer"',
  );
  for (const state of ['blocked', 'failed', 'halted', 'missed'])
    expect(end(state, 'A cause.')).toMatch(/A cause\.\n.+: overtime-ctl start abc234$/);
});
