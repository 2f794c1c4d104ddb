import { expect, test } from 'vitest';
import { narrate } from '../../src/report/narration.ts';

const run = (at, attempt = 1) => ({ type: 'run', at, attempt, sessionId: 's' });
const stop = (at, why) => ({ type: 'run-end', at, why });
const snapshot = (at, name) => ({ type: 'snapshot', at, name });
const NIGHT = [
  snapshot(1, 'a'),
  run(2),
  stop(3, 'it hit the 5-hour limit'),
  snapshot(4, 'b'),
  { type: 'wait', at: 5, until: 6, why: 'it hit the 5-hour limit' },
  snapshot(6, 'b'),
  run(7, 2),
  stop(8, 'it was killed'),
  run(9, 3),
  stop(10, 'All finished.'),
];
const DONE = { state: 'done', at: 11, reason: 'All finished.' };

test('a snapshot, or the reason for a stop, is told once', () => {
  expect(narrate(NIGHT, DONE).flatMap(({ sentence }) => sentence ?? [])).toEqual([
    'The project as it stood is in snapshot a',
    'Began work',
    'The project as it stood is in snapshot b',
    expect.stringMatching(/^Waiting until .*: it hit the 5-hour limit$/),
    'Resumed again (attempt 2)',
    'Stopped: it was killed',
    'Resumed again (attempt 3)',
  ]);
});

test('what has been told of a live job is never taken back', () => {
  const whole = narrate(NIGHT, DONE);
  for (let known = 0; known <= NIGHT.length; known++) {
    const soFar = narrate(NIGHT.slice(0, known), undefined);
    expect(soFar).toEqual(whole.slice(0, soFar.length));
    expect(soFar.length).toBeGreaterThanOrEqual(known - 2);
  }
});
