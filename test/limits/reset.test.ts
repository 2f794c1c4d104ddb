import fc from 'fast-check';
import { expect, test } from 'vitest';
import { limitInText } from '../../src/limits/text.ts';
import { DAY, HOUR, MINUTE } from '../../src/system/clock.ts';

test.for([
  ['session', '11:58pm (UTC)', '2027-03-02T00:01Z', '2027-03-01T23:58Z', 'just passed is due now'],
  ['session', '10:30pm (UTC)', '2027-03-02T00:30Z', '2027-03-01T22:30Z', 'a five-hour window is not 22 hours off'],
  ['weekly', '10:30pm (UTC)', '2027-03-02T00:30Z', '2027-03-02T22:30Z', 'a weekly one can be'],
  ['weekly', 'Jan 3, 9am (UTC)', '2027-12-30T00:00Z', '2028-01-03T09:00Z', 'into the new year'],
  ['weekly', 'Dec 31, 11pm (UTC)', '2028-01-01T00:05Z', '2027-12-31T23:00Z', 'just passed, last year'],
  ['session', '2:30am (Europe/Paris)', '2027-10-30T23:00Z', '2027-10-31T01:30Z', 'the later of a repeated hour'],
  ['session', '8pm', '2027-03-02T09:00Z', '2027-03-02T11:00Z', "no zone is the machine's"],
  ['session', '8pm (Etc/Unknown)', '2027-03-02T09:00Z', '2027-03-02T11:00Z', 'and so is an unreal one'],
  ['session', '8am (Etc/GMT+5)', '2027-06-02T09:00Z', '2027-06-02T13:00Z', 'Etc zones count westward'],
  ['session', '9pm (Asia/Seoul)', '2027-03-02T10:30Z', '2027-03-02T12:00Z', "the day is the zone's, east of UTC too"],
  ['session', '4pm (Asia/Katmandu)', '2027-03-02T09:00Z', '2027-03-02T10:15Z', 'a retired zone name'],
  ['session', '12:45 (UTC)', '2027-03-02T09:00Z', '2027-03-02T12:45Z', 'the noon hour of a 24-hour clock'],
  ['weekly', 'Mar 6 at 7am (UTC)', '2027-03-02T09:00Z', '2027-03-06T07:00Z', 'a date with "at"'],
  ['session', '30', '2027-03-02T09:00Z', undefined, 'no clock'],
  ['session', '13:75', '2027-03-02T09:00Z', undefined, 'an impossible clock'],
  ['weekly', 'Feb 30, 9am', '2027-02-25T09:00Z', undefined, 'an impossible day'],
])('%s limit, resets %s, read at %s: %s (%s)', ([kind, reset, now, expected]) => {
  const limit = limitInText(`You've hit your ${kind} limit · resets ${reset}`, Date.parse(now), 'Asia/Tokyo');
  expect(limit).toEqual({ kind, resetsAt: expected && Date.parse(expected) });
});

test('in every zone, around each of its clock changes, the printed reset reads back', () => {
  let changes = 0;
  for (const zone of Intl.supportedValuesOf('timeZone')) {
    const print = printer(zone);
    const found = clockChanges(print);
    changes += found.length;
    for (const near of [Date.UTC(2028, 0, 1), ...found]) {
      const wait = fc.oneof(fc.nat(5 * 60), fc.nat(22 * 60), fc.integer({ min: 25 * 60, max: 7 * 24 * 60 }));
      const reading = fc.property(fc.integer({ min: -150, max: 150 }), wait, (shift, minutes) => {
        const at = near + shift * MINUTE;
        const dated = minutes > 24 * 60;
        const text = `You've hit your weekly limit · resets ${print(at, dated)} (${zone})`;
        const twins = [2 * HOUR, HOUR, HOUR / 2, 0].map((later) => at + later);
        const expected = twins.find((twin) => print(twin, dated) === print(at, dated));
        expect(limitInText(text, at - minutes * MINUTE, 'Pacific/Niue').resetsAt, text).toBe(expected);
      });
      fc.assert(reading, { numRuns: 5, seed: fc.readConfigureGlobal().seed + changes + zone.length, unbiased: true });
    }
  }
  expect(changes).toBeGreaterThan(200);
});

/** Claude Code's wording, by way of Intl rather than the library under test. */
function printer(timeZone) {
  const fields = { month: 'short', day: 'numeric', hour: 'numeric', minute: '2-digit' };
  const format = new Intl.DateTimeFormat('en-US', { timeZone, ...fields });
  return (at, dated) => {
    const [, day, time, half] = /^(\w+ \d+)\D+([\d:]+)\s(\w+)$/.exec(format.format(at));
    return `${dated ? `${day}, ` : ''}${time.replace(':00', '')}${half.toLowerCase()}`;
  };
}

function clockChanges(print) {
  const found = [];
  for (let from = Date.UTC(2027, 0, 1); from < Date.UTC(2028, 0, 1); from += 14 * DAY) {
    if (print(from) === print(from + 14 * DAY)) continue;
    let day = from;
    while (print(day) === print(day + DAY)) day += DAY;
    while (print(day) !== print(day - DAY) || print(day + HOUR) === print(day + HOUR - DAY)) day += HOUR;
    found.push(day);
  }
  return found;
}
