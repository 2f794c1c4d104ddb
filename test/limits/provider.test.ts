import fc from 'fast-check';
import { expect, test } from 'vitest';
import { limitInText } from '../../src/limits/text.ts';

const NOW = Date.parse('2026-10-14T10:00:00Z');
const HOUR = 3_600_000;
const read = (said, prefix = 'Request rejected (429)') => limitInText(`API Error: ${prefix} · ${said}`, NOW, 'UTC');

test.for([
  ['Usage limit reached for 5 hour. Your limit will reset at 2026-10-14 13:00:00', 'session', 3],
  ['已达到 5 小时的使用上限。您的限额将在 2026-10-14 12:00:00 重置。', 'session', 2],
  ['Weekly/Monthly Limit Exhausted. Your limit will reset at 2026-10-16 10:00:00', 'weekly', 48],
  ['Quota used up, try again in 2 hours', 'session', 2],
  ['Too many tokens per day, please wait before trying again.', 'session'],
])('%s is a limit under any login', ([said, kind, hours]) => {
  const limit = { kind, resetsAt: hours && NOW + hours * HOUR };
  expect(read(said)).toEqual(limit);
  expect(read(said, 'Server is temporarily limiting requests (not your usage limit)')).toEqual(limit);
});

test.for(['Quota exceeded for requests_per_minute', 'Usage limit of 5 concurrent requests', 'Slow down'])(
  '%s is throttling',
  (said) => expect(read(said)).toEqual({ kind: 'backoff' }),
);

test("on whatever clock a provider prints its reset, a five-hour window's is within five hours or unknown", () => {
  fc.assert(
    fc.property(fc.integer({ min: -24, max: 24 }), (hours) => {
      const time = new Date(NOW + hours * HOUR).toISOString().slice(0, 19).replace('T', ' ');
      const resetsAt = hours >= 0 && hours <= 5 ? NOW + hours * HOUR : undefined;
      expect(read(`5-hour limit reached. It resets at ${time}`)).toEqual({ kind: 'session', resetsAt });
    }),
  );
});
