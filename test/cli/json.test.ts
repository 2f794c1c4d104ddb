import { expect, test } from 'vitest';
import { asJson } from '../../src/cli/output.ts';

test('JSON escapes what a terminal would act on, and reads back the same', () => {
  const record = { text: 'é\x1b\x7f\x9b\u202e\u2066\u200f\u2028' };
  expect(asJson(record)).toMatch(/^[ -~é]+$/);
  expect(JSON.parse(asJson(record))).toEqual(record);
});
