import { execFileSync } from 'node:child_process';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { oneLine, printable, shellQuote } from '../../src/system/text.ts';

const anyText = fc.string({
  unit: fc.oneof(fc.constantFrom(...'\'"\\$`!*~#= \n\t\r\x1b\x9b\u202e'), fc.string({ unit: 'binary', maxLength: 1 })),
});

test('a quoted word reaches a real shell command unchanged', () => {
  const words = fc.sample(anyText, 300).filter((word) => !word.includes('\0'));
  const printed = execFileSync('/bin/sh', ['-c', `printf '%s\\0' ${words.map(shellQuote).join(' ')}`], {
    encoding: 'utf8',
  });
  expect(printed.split('\0').slice(0, -1)).toEqual(words);
});

test('printable text holds no code that a terminal would act on', () => {
  fc.assert(
    fc.property(anyText, (text) => {
      expect(printable(text)).not.toMatch(/[^\P{Cc}\n\t]|\u202e/u);
      expect(oneLine(text, 8)).toMatch(/^\P{Cc}{0,8}$/u);
    }),
  );
});
