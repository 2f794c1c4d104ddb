import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { PassThrough } from 'node:stream';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { linesBackward, onLines } from '../../src/system/lines.ts';

test('reading backward finds exactly the lines that a plain filter would, across chunk borders', () => {
  const file = join(process.env.HOME, 'lines');
  const filler = fc.oneof(fc.nat(20), fc.integer({ min: 131_060, max: 131_080 }), fc.nat(700_000));
  const line = fc.tuple(fc.constantFrom('', 'one', 'two', 'one two'), filler, fc.constantFrom('', 'one', '\r'));
  fc.assert(
    fc.property(fc.array(line, { maxLength: 8 }), fc.constantFrom('', '\n'), (parts, ending) => {
      const lines = parts.map(([head, length, tail]) => head + 'é'.repeat(length) + tail);
      writeFileSync(file, lines.join('\n') + ending);
      const expected = lines.filter((text) => /one|two/.test(text)).reverse();
      const found = [...linesBackward(file, ['one', 'two'])];
      expect(found.length === expected.length && found.every((text, index) => text === expected[index])).toBe(true);
    }),
    { numRuns: 60 },
  );
});

test('a missing file has no lines', () => {
  expect([...linesBackward(join(process.env.HOME, 'none'), ['x'])]).toEqual([]);
});

test('a stream splits at newlines alone, however its bytes arrive', async () => {
  const line = fc.string({ unit: fc.constantFrom('a', '\u2028', '\r', 'é', '😀'), minLength: 1 });
  await fc.assert(
    fc.asyncProperty(fc.array(line), fc.integer({ min: 1, max: 9 }), async (lines, size) => {
      const stream = new PassThrough();
      const got = [];
      onLines(stream, (each) => got.push(each));
      const bytes = Buffer.from(lines.join('\n'));
      for (let at = 0; at < bytes.length; at += size) stream.write(bytes.subarray(at, at + size));
      await once(stream.end(), 'end');
      expect(got).toEqual(lines);
    }),
    { seed: 1 },
  );
});
