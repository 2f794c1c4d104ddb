import { closeSync, fstatSync, openSync, readSync } from 'node:fs';
import type { Readable } from 'node:stream';
import { unlessMissing } from './files.ts';

/** Most callers want one of the last few lines. */
const FIRST_CHUNK = 16 * 1024;
const CHUNK = 256 * 1024;
const LONGEST_LINE = 64 * 1024 * 1024;
const NEWLINE = 0x0a;

/**
 * The lines of a file that contain any of `needles`, last first, in flat memory. Only those lines are decoded.
 * A missing file has no lines, and a line over 64 MB is passed over. The search may end once it is past offset `from`.
 */
export function* linesBackward(path: string, needles: string[], from = 0): Generator<string> {
  const fd = unlessMissing(() => openSync(path, 'r'));
  if (fd === undefined) return;
  try {
    let buffer = Buffer.allocUnsafeSlow(FIRST_CHUNK);
    let end = fstatSync(fd).size;
    while (end > from) {
      const start = Math.max(0, end - buffer.length);
      const chunk = buffer.subarray(0, readSync(fd, buffer, 0, end - start, start));
      const firstBreak = chunk.indexOf(NEWLINE);
      if (start > 0 && firstBreak < 0) {
        if (buffer.length < LONGEST_LINE) buffer = Buffer.allocUnsafeSlow(buffer.length * 4);
        else end = start;
        continue;
      }
      yield* matchesBackward(start > 0 ? chunk.subarray(firstBreak + 1) : chunk, needles);
      end = start > 0 ? start + firstBreak : 0;
      if (buffer.length < CHUNK) buffer = Buffer.allocUnsafeSlow(buffer.length * 4);
    }
  } finally {
    closeSync(fd);
  }
}

/** Calls `handle` with each line of a stream. Unlike readline it never splits at U+2028, which JSON leaves unescaped. */
export function onLines(stream: Readable, handle: (line: string) => void): void {
  let begun = '';
  stream.setEncoding('utf8');
  stream.on('data', (chunk: string) => {
    const lines = chunk.split('\n');
    lines[0] = begun + lines[0];
    begun = lines.pop() ?? '';
    for (const line of lines) handle(line);
  });
  stream.on('end', () => begun && handle(begun));
}

function* matchesBackward(lines: Buffer, needles: string[]): Generator<string> {
  const ends = new Map<number, number>();
  for (const needle of needles) {
    for (let at = lines.indexOf(needle); at >= 0; ) {
      const next = lines.indexOf(NEWLINE, at);
      ends.set(lines.lastIndexOf(NEWLINE, at) + 1, next < 0 ? lines.length : next);
      at = next < 0 ? -1 : lines.indexOf(needle, next);
    }
  }
  for (const [start, end] of [...ends].sort(([a], [b]) => b - a)) yield lines.toString('utf8', start, end);
}
