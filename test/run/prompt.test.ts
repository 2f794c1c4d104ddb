import fc from 'fast-check';
import { expect, test } from 'vitest';
import { readVerdictIn } from '../../src/run/prompt.ts';

test.each([
  ['Finished.\nOVERTIME: done', 'done', ''],
  ['**OVERTIME: done**\n', 'done', ''],
  ['`Overtime: Done.`', 'done', ''],
  ['**OVERTIME:** blocked — I need the password', 'blocked', 'I need the password'],
  ['OVERTIME: more to do\r\nSee you.', 'more', 'to do'],
  ['OVERTIME: done\nOn second thought\nOVERTIME: blocked: tests fail', 'blocked', 'tests fail'],
])('the verdict in %j', (message, says, detail) => {
  expect(readVerdictIn(message).verdict).toEqual({ says, detail });
});

test.each(['I will end with OVERTIME: done later.', 'OVERTIME: moreover', ''])('%j holds no verdict', (message) => {
  expect(readVerdictIn(message)).toEqual({ rest: message });
});

test('a verdict on the last line is found after any text, and the text is kept', () => {
  fc.assert(
    fc.property(fc.string({ unit: 'binary' }), (text) => {
      expect(readVerdictIn(`${text}\nOVERTIME: done`)).toEqual({
        verdict: { says: 'done', detail: '' },
        rest: text.trim(),
      });
    }),
  );
});
