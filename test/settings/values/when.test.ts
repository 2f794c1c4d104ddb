import fc from 'fast-check';
import { afterEach, expect, test, vi } from 'vitest';
import { parseWhen } from '../../../src/settings/values/when.ts';

afterEach(() => vi.unstubAllEnvs());

function when(text, now = '2026-10-14T21:00:00Z', zone = 'Europe/Berlin') {
  vi.stubEnv('TZ', zone);
  return new Date(parseWhen(text, Date.parse(now))).toISOString().slice(5, 19);
}

test.for([
  ['10-14T21:00:00', ['0', 'now', '0s']],
  ['10-14T21:00:45', ['45s', '45 seconds']],
  ['10-14T21:30:00', ['half an hour', 'in 30 mins', '.5h']],
  ['10-14T22:00:00', ['1h', 'in an hour', '+1h', '1 hr', 'midnight', '12am', '0:00', 'tonight at midnight']],
  ['10-14T22:30:00', ['90', '90m', '90min', '1.5h', '1h30', '1 hour and 30 minutes', '1 hour, 30 minutes']],
  ['10-14T23:30:00', ['2h30m', '2H 30M', ' "2h30m"\n', '2h\u00a030m', '2.5 hours from now']],
  ['10-15T01:00:00', ['3am', 'at 3 am', '3AM', '3 a.m.', '03:00', '3:00am', '3.00am', 'tonight 3am']],
  ['10-15T06:00:00', ['tomorrow 8am', '8am tomorrow', 'tomorrow at 08:00', 'thu 8am', 'on Thursday at 8am']],
  ['10-15T10:00:00', ['noon', '12pm']],
  ['10-15T13:30:00', ['15:30', '3:30pm', '2026-10-15T15:30', '2026-10-15 15:30:00', '2026-10-15T13:30:00.000Z']],
  ['10-15T13:30:00', ['2026-10-15T09:30-04:00', '2026-10-15T19:00+0530', '2026-10-15 13:30 UTC']],
  ['10-21T06:00:00', ['wed 8am']],
])('at 23:00 on a Wednesday in Berlin, %s', ([expected, spellings]) => {
  for (const text of spellings) expect(when(text), text).toBe(expected);
});

test.for([
  ['Cannot read', ['2x', '', '25:00', '13pm', '3:60', '30m2h', '1 30', '1,5h', 'at 3', 'tomorrow', '2026-11-31T10:00']],
  ['clock time or minutes', ['15.30', '0300']],
  ['in the past', ['-5', '-1h', 'today 8am', '2020-01-01T00:00Z']],
  ['31 days', ['32d', '99999999999999999999', '2030-01-01']],
])('refused: %s', ([why, texts]) => {
  for (const text of texts) expect(() => when(text), text).toThrow(why);
});

test('across a clock change a duration is real time, and a clock time is the next one shown', () => {
  expect(when('5h', '2026-10-24T21:00:00Z')).toBe('10-25T02:00:00');
  expect(when('8am', '2026-10-24T21:00:00Z')).toBe('10-25T07:00:00');
  expect(when('2:30', '2026-10-25T00:10:00Z')).toBe('10-25T00:30:00');
  expect(when('2:30', '2026-10-25T00:45:00Z')).toBe('10-25T01:30:00');
  expect(when('2:30', '2027-03-27T22:00:00Z')).toBe('03-28T01:30:00');
});

test('in any zone, the clock time of a coming minute means that minute or its earlier twin', () => {
  const zones = fc.constantFrom(...Intl.supportedValuesOf('timeZone'));
  fc.assert(
    fc.property(zones, fc.nat(525_600), fc.nat(20 * 60), (zone, start, ahead) => {
      vi.stubEnv('TZ', zone);
      const now = Date.UTC(2027, 0, 1, 0, start);
      const clock = (at) => new Date(at).toTimeString().slice(0, 5);
      const meant = now + ahead * 60_000;
      const at = parseWhen(clock(meant), now);
      expect([clock(at), at >= now, at <= meant]).toEqual([clock(meant), true, true]);
    }),
  );
});
