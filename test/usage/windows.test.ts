import { beforeEach, expect, test, vi } from 'vitest';
import { DAY, HOUR, MINUTE } from '../../src/system/clock.ts';
import { describeWindows, forecast, readWindows, recordWindows } from '../../src/usage/windows.ts';
import { freshHome } from '../support/spending.ts';

beforeEach((context) => {
  freshHome(context);
});

const NOW = new Date(2027, 0, 4, 20).getTime();
const five = (percent, resetsAt = NOW + 4 * HOUR) => ({ fiveHour: { percent, resetsAt } });
const week = (percent) => ({ sevenDay: { percent, resetsAt: NOW + 3 * DAY } });

test('windows are dropped as they expire, and belong to one Claude config folder', () => {
  recordWindows({ ...five(40), ...week(10) }, NOW);
  expect(readWindows(NOW)).toEqual({ ...five(40), ...week(10) });
  expect(readWindows(NOW + 4 * HOUR)).toEqual(week(10));
  vi.stubEnv('CLAUDE_CONFIG_DIR', '/another');
  expect(readWindows(NOW)).toEqual({});
});

test("an idle session's old figures do not replace newer ones", () => {
  recordWindows(five(40), NOW, 'idle');
  recordWindows(five(70), NOW, 'busy');
  recordWindows(five(40), NOW, 'idle');
  recordWindows(five(30), NOW, 'unknown so far');
  recordWindows(five(99, NOW + HOUR), NOW);
  expect(readWindows(NOW)).toEqual(five(70));
  expect(recordWindows(five(2, NOW + 9 * HOUR), NOW + 4 * HOUR)).toEqual(five(2, NOW + 9 * HOUR));
});

test('a figure that falls within one session is believed, as after a change of account', () => {
  recordWindows(week(96), NOW, 'idle');
  recordWindows(week(96), NOW, 'busy');
  recordWindows(week(3), NOW, 'busy');
  expect(recordWindows(week(96), NOW, 'idle')).toEqual(week(3));
});

test.for([five(1776950400), five(-1), five(Number.NaN), five(50, NOW * 1000)])('%j is no figure', (windows) => {
  expect(recordWindows(windows, NOW)).toEqual({});
});

test('the forecast follows the last hour, and fades when work stops', () => {
  recordWindows({ ...five(20), ...week(10) }, NOW);
  recordWindows(five(21), NOW + MINUTE);
  expect(forecast(NOW + MINUTE)).toBeUndefined();
  const later = NOW + 30 * MINUTE;
  recordWindows(five(40), later);
  expect(forecast(later)).toEqual({ window: 'fiveHour', at: NOW + 2 * HOUR });
  expect(describeWindows(later)).toEqual([
    '40% of the 5-hour limit used, resets 00:00 (in 3h 30m)',
    '10% of the weekly limit used, resets Thu 20:00 (in 3d)',
    'At this rate the 5-hour limit strikes 22:00 (in 1h 30m)',
  ]);
  expect(forecast(NOW + 2 * HOUR)).toBeUndefined();
});

test('nothing is forecast if the window resets first', () => {
  recordWindows(five(20), NOW);
  recordWindows(five(25), NOW + HOUR);
  expect(forecast(NOW + HOUR)).toBeUndefined();
});
