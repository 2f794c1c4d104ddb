import fc from 'fast-check';
import { expect, test } from 'vitest';
import { readSignOff } from '../../../src/run/briefing/prompt.ts';

test.each([
  ['Finished.\nOVERTIME: done', 'done', ''],
  ['**OVERTIME: done**\n', 'done', ''],
  ['`Overtime: Done.`', 'done', ''],
  ['**OVERTIME:** blocked — I need the password', 'blocked', 'I need the password'],
  ['OVERTIME: more to do\r\nSee you.', 'more', 'to do'],
  ['OVERTIME: done\nOn second thought\nOVERTIME: blocked: tests fail', 'blocked', 'tests fail'],
])('the sign-off in %j', (message, says, detail) => {
  expect(readSignOff(message).signOff).toEqual({ says, detail });
});

test.each(['I will end with OVERTIME: done later.', 'OVERTIME: moreover', ''])('%j holds no sign-off', (message) => {
  expect(readSignOff(message)).toEqual({ rest: message });
});

test('a sign-off on the last line is found after any text, and the text is kept', () => {
  fc.assert(
    fc.property(fc.string({ unit: 'binary' }), (text) => {
      expect(readSignOff(`${text}\nOVERTIME: done`)).toEqual({
        signOff: { says: 'done', detail: '' },
        rest: text.trim(),
      });
    }),
  );
});
