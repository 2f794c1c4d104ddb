import { expect, test } from 'vitest';
import { afterAttempt } from '../../../src/jobs/decide/after-attempt.ts';
import { MINUTE, SECOND } from '../../../src/system/clock.ts';
import { aJob, aRun, NOW } from '../../support/job.ts';

/** The waits in minutes that follow these endings, then the final state if there is one. */
function follow(endings) {
  let run = aRun();
  return endings.map((ending) => {
    const { next, setbacks } = afterAttempt(aJob({ run }), { why: '', ...ending }, NOW, ending.changed);
    run = { ...run, setbacks };
    return next.as ?? (next.until - NOW) / MINUTE;
  });
}
const times = (count, ending) => Array(count).fill(ending);
const limited = (resetsAt) => ({ how: 'limit', limit: { kind: 'session', at: NOW, resetsAt } });

test('five further limits are waited out, and the sixth halts', () => {
  expect(follow(times(6, limited(NOW + 30 * SECOND)))).toEqual([1, 1, 1, 1, 1, 'halted']);
});

test('with no reset time the waits grow, are bounded, and outlast a five-hour window', () => {
  expect(follow(times(5, limited(undefined)))).toEqual([40, 80, 120, 120, 120]);
});

test('a reset that has passed while the limit stands is not retried at once', () => {
  expect(follow(times(3, limited(NOW - MINUTE)))).toEqual([1, 2, 4]);
});

test('outages back off by themselves, and any other ending starts their count again', () => {
  expect(follow(times(9, { how: 'outage' }))).toEqual([0.5, 1, 2, 4, 8, 15, 15, 15, 'failed']);
  expect(follow([{ how: 'outage' }, { how: 'more', changed: true }, { how: 'outage' }])).toEqual([0.5, 0, 0.5]);
});

test('outages, hangs and reminders with work between them do not add up', () => {
  expect(follow(times(12, { how: 'outage', changed: true }))).toEqual(times(12, 0.5));
  expect(follow([{ how: 'dud' }, { how: 'dud', changed: true }, { how: 'dud' }])).toEqual([0, 0, 'failed']);
  const mute = { how: 'unfinished', lack: 'signOff' };
  expect(follow([mute, { ...limited(NOW + 30 * SECOND), changed: true }, mute, mute])).toEqual([0, 1, 0, 'blocked']);
});

test('an interrupted run resumes three times', () => {
  expect(follow(times(4, { how: 'interruption' }))).toEqual([0, 0, 0, 'failed']);
});

test('a failing verify blocks after three tries over the same files, or ten in all, whatever comes between', () => {
  const failed = (changed) => ({ how: 'unverified', changed });
  expect(follow([failed(true), failed(false), { how: 'interruption' }, failed(false)])).toEqual([0, 0, 0, 'blocked']);
  expect(follow([failed(true), failed(false), failed(true), failed(false)])).toEqual([0, 0, 0, 0]);
  expect(follow(times(10, failed(true)))).toEqual([...times(9, 0), 'blocked']);
});

test('the agent is sent back once for each lack, and once more only after progress', () => {
  const lacks = (lack) => ({ how: 'unfinished', lack });
  expect(follow([lacks('signOff'), lacks('commit'), lacks('signOff')])).toEqual([0, 0, 'blocked']);
  expect(follow([lacks('signOff'), { how: 'more', changed: true }, lacks('signOff')])).toEqual([0, 0, 0]);
});

test('only attempts in a row that change nothing end the job', () => {
  const more = (changed) => ({ how: 'more', changed });
  expect(follow([more(false), more(true), more(false), more(false)])).toEqual([0, 0, 0, 'halted']);
});
