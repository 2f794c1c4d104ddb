import { expect, test } from 'vitest';
import { reserveReached } from '../../src/jobs/decide/caps.ts';
import { describeState, remedyOf } from '../../src/jobs/outcome.ts';
import { aJob, aRun, NOW } from '../support/job.ts';

test('only a job whose verify passed is plainly done', () => {
  const stateWith = (verification) => describeState({ state: 'done', job: aJob({ run: aRun({ verification }) }) });
  expect([{ output: '' }, undefined].map(stateWith)).toEqual(['done', 'done, unchecked']);
});

test('a job that its reserve halted is not to be started before the reset', () => {
  const reason = reserveReached(aJob({ terms: { reserve: 20 } }), { fiveHour: { percent: 85, resetsAt: NOW } });
  expect(remedyOf({ id: 'abc234', verdict: { state: 'halted', reason } }).advice).toContain('has reset');
});
