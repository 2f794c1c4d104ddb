import { expect, test } from 'vitest';
import { DAY, formatMoment, formatSpan, HOUR, MINUTE, SECOND } from '../../src/system/clock.ts';

test.each([
  [8 * SECOND, '8s'],
  [59.7 * SECOND, '1m'],
  [90 * SECOND, '1m 30s'],
  [45 * MINUTE, '45m'],
  [150 * MINUTE - 200, '2h 30m'],
  [DAY - SECOND, '1d'],
  [3 * DAY + 4 * HOUR, '3d 4h'],
])('a span of %d ms reads %s', (span, text) => {
  expect(formatSpan(span)).toBe(text);
});

test('a moment names its day only when that is not obvious', () => {
  const now = new Date(2027, 0, 2, 23, 0).getTime();
  expect(formatMoment(now + 150 * MINUTE, now)).toBe('01:30 (in 2h 30m)');
  expect(formatMoment(now + 3 * DAY, now)).toBe('Tue 23:00 (in 3d)');
  expect(formatMoment(now - 10 * DAY, now)).toBe('Dec 23 23:00 (10d ago)');
});
