import fc from 'fast-check';
import { expect, test } from 'vitest';
import { formatSetting, KEYS, TABLE } from '../../../src/settings/table.ts';
import { formatAmount, parseAmount } from '../../../src/settings/values/amount.ts';
import { formatDuration, HORIZON, parseDuration } from '../../../src/settings/values/duration.ts';
import { parsePercent } from '../../../src/settings/values/percent.ts';
import { parseWhen } from '../../../src/settings/values/when.ts';
import { Misuse } from '../../../src/system/errors.ts';

test.for([
  ['usd', 1, ['$1', '1$', '1 USD', '1usd', ' $ 1.00 ', '1 dollar', '"$1"', '＄１']],
  ['usd', 0.1, ['$0.10', '$.1']],
  ['usd', 1500, ['$1,500', '$1.5k']],
  ['tokens', 200_000, ['200k', '200K', '200000', '200,000', '200_000', '200\u202f000', '200k tokens', '0.2M']],
  ['tokens', 1_100_000, ['1.1m', '1.1 million', '1,100,000']],
])('%s %d, however it is typed', ([unit, value, spellings]) => {
  for (const text of spellings) expect(parseAmount(text), text).toEqual({ unit, value });
});

test.for([
  ['abc', 'Cannot read'],
  ['', 'Cannot read'],
  ['€5', 'Cannot read'],
  ['1e9', 'Cannot read'],
  ['$5 tokens', 'Cannot read'],
  ['2.50', '5usd'],
  ['200.000', '200k'],
  ['-5', 'above zero'],
  ['0', 'above zero'],
  ['$0.00', 'above zero'],
  ['1,5', 'ambiguous'],
  ['$0,500', 'ambiguous'],
  ['9999b', 'too large'],
])('the amount %j is refused', ([text, why]) => {
  expect(() => parseAmount(text)).toThrow(why);
});

test('amounts are shown short', () => {
  const usd = [50, 0.1, 0.0042, 0, 12.345678].map((value) => formatAmount({ unit: 'usd', value }));
  const tokens = [1, 950, 200_000, 999_999, 1_250_000].map((value) => formatAmount({ unit: 'tokens', value }));
  expect(usd).toEqual(['$50', '$0.10', '$0.0042', '$0', '$12.35']);
  expect(tokens).toEqual(['1 token', '950 tokens', '200k tokens', '1M tokens', '1.25M tokens']);
});

test('what is shown reads back: cents and durations exactly, tokens to four figures', () => {
  fc.assert(
    fc.property(fc.integer({ min: 1, max: HORIZON }), (number) => {
      expect(parseDuration(formatDuration(number), 1000)).toBe(number);
      expect(parseAmount(formatAmount({ unit: 'usd', value: number / 100 })).value).toBe(number / 100);
      expect(parseAmount(formatAmount({ unit: 'tokens', value: number })).value / number).toBeCloseTo(1, 2);
    }),
  );
  for (const key of KEYS.filter((name) => TABLE[name].default !== undefined)) {
    expect(TABLE[key].kind.parse(formatSetting(key, TABLE[key].default)), key).toEqual(TABLE[key].default);
  }
});

test('a percentage is 0 to 100, and a bare fraction is ambiguous', () => {
  expect(['20%', '20', ' 20 % ', '0', '0.5%', '100'].map(parsePercent)).toEqual([20, 20, 20, 0, 0.5, 100]);
  for (const text of ['101', '-1', '0.2', '', 'half']) expect(() => parsePercent(text), text).toThrow(Misuse);
});

test('any text gives a value or one line of advice', () => {
  const pieces = [...'0159.,:-+$%khms \n', 'am', 'in ', 'tomorrow', '2027-01-', '__proto__', '[', '{"a":', '\x1b'];
  const texts = fc.oneof(fc.string(), fc.string({ unit: fc.constantFrom(...pieces) }), fc.constant('1'.repeat(1e5)));
  const parsers = [(text) => parseWhen(text, 1.8e12), ...KEYS.map((key) => TABLE[key].kind.parse)];
  fc.assert(
    fc.property(texts, (text) => {
      for (const parse of parsers) {
        let value: unknown;
        try {
          value = parse(text);
        } catch (error) {
          expect(error).toBeInstanceOf(Misuse);
          expect(error.message).toMatch(/^\P{Cc}{1,250}$/u);
          continue;
        }
        expect(JSON.stringify(value)).not.toMatch(/^(null|-\d)/);
      }
    }),
  );
});

test('an overlong value is refused with the limit named', () => {
  expect(() => parseAmount('1 '.repeat(5_000_000))).toThrow('it is over 100 characters long');
});
