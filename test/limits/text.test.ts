import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { isWindDown, limitInText } from '../../src/limits/text.ts';

const NOW = Date.parse('2026-10-14T10:00:00Z');
const BANNER = "You've hit your weekly limit · resets Oct 17, 9:05am (America/Argentina/Buenos_Aires)";
const WEEKLY = { kind: 'weekly', resetsAt: Date.parse('2026-10-17T12:05:00Z') };
const fixture = (name) => readFileSync(new URL(`../fixtures/limits/${name}`, import.meta.url), 'utf8');

// Model-labelled. Each line is a text, and for a limit its kind and reset when read at NOW in UTC.
const WORDINGS = fixture('wordings.jsonl').trim().split('\n').map(JSON.parse);

test.for(WORDINGS)('$text', ({ text, kind, resetsAt }) => {
  expect(limitInText(text, NOW, 'UTC')).toEqual(kind && { kind, resetsAt: resetsAt && Date.parse(resetsAt) });
});

test.for([
  ['pty-five_hour-native-wait.raw', 'session', '2027-01-02T08:37:00Z'],
  ['pty-weekly-menu.raw', 'weekly', '2027-01-05T06:48:00Z'],
])('the recorded terminal output %s', ([name, kind, resetsAt]) => {
  const limit = limitInText(fixture(name), Date.parse('2027-01-02T06:37:00Z'), 'UTC');
  expect(limit).toEqual({ kind, resetsAt: Date.parse(resetsAt) });
});

test('a banner reads the same however it is wrapped, coloured and spaced', () => {
  const gap = fc.constantFrom(' ', '\u00a0', '\x1b[1C', '\x1b[17G', ' \x1b[1m', '\x1b[39m ', '\r\n     ', '\n  ');
  const words = BANNER.split(' ');
  fc.assert(
    fc.property(fc.array(gap, { minLength: words.length, maxLength: words.length }), (gaps) => {
      const drawn = words.map((word, index) => word + gaps[index]).join('');
      expect(limitInText(`❯ go on\n  ⎿  ${drawn}\n\n✻ Worked for 3s`, NOW, 'UTC')).toEqual(WEEKLY);
    }),
  );
});

test('a banner after other words on its line is only mentioned', () => {
  fc.assert(
    fc.property(fc.lorem({ maxCount: 8 }), fc.constantFrom(' ', ' "', ': ', ' `'), (words, joint) => {
      expect(limitInText(`${words}${joint}${BANNER}`, NOW)).toBeUndefined();
    }),
  );
});

test('whatever came before, a banner on a fresh line is found', () => {
  const noise = fc.string({
    unit: fc.constantFrom('\x1b[', '\x1b]', '```', '<<EOF', '{', '\n', '\r', 'limit ', '9', '"'),
  });
  fc.assert(
    fc.property(noise, (before) => {
      expect(limitInText(`${before}\n\n❯ go\n  ⎿  ${BANNER}`, NOW)).toEqual(WEEKLY);
    }),
  );
});

test('the newest limit wins, but a vaguer retelling of it does not', () => {
  const older = "You've hit your session limit · resets 11am (UTC)";
  const retold = 'Usage limit reached · set to continue automatically Oct 17, 12:05pm';
  expect(limitInText([older, BANNER, retold].join('\n\n'), NOW, 'UTC')).toEqual(WEEKLY);
});

test.for(['\x1b[', '\x1b]', '\r', ' ', '⎿', '```\n', 'Error: ', '{\n', 'limit\n', 'resets 1', '[{"a":'])(
  'half a megabyte of %j holds no limit, and does not hang',
  (piece) => {
    expect(limitInText(`limit${piece.repeat(500_000 / piece.length)}x`, NOW)).toBeUndefined();
  },
);

test('a flood of banners is read from its end', () => {
  const older = `You've hit your limit · ${'resets Feb 31 '.repeat(60)}\n`;
  expect(limitInText(`${older.repeat(20_000)}\n${BANNER}`, NOW)).toEqual(WEEKLY);
});

test('only the last 256 KiB count, and a line that the cut falls in does not', () => {
  const padded = (length) => `${BANNER}\n\n`.padEnd(length, '.');
  expect(limitInText(padded(256 * 1024), NOW)).toEqual(WEEKLY);
  expect(limitInText(`We match ${padded(256 * 1024)}`, NOW)).toBeUndefined();
});

test('a wind-down is no limit, and a mention of one is no wind-down', () => {
  for (const notice of [
    'Approaching your 5-hour usage limit — Claude will wrap up the current step.',
    '  ⚠ Usage limit reached · wrapping up',
    '[Usage limit reached — grace window active. Wrap up: finish or checkpoint the current step.]',
    'Usage limit reached; a short grace allowance remains, then this turn is cut off without warning.',
  ]) {
    expect([isWindDown(notice), limitInText(notice, NOW)], notice).toEqual([true, undefined]);
    expect(isWindDown(`We match "${notice}" too.`)).toBe(false);
  }
  expect(isWindDown('Approaching weekly limit · resets 1pm')).toBe(false);
});
