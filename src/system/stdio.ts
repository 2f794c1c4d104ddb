import { readSync, writeSync } from 'node:fs';
import { codeOf, Misuse } from './errors.ts';
import { withoutBom } from './text.ts';

// Setting up process.stdin and process.stdout would cost a hook milliseconds. A library that has touched
// those leaves the descriptors non-blocking, so readFileSync and writeFileSync fail whenever the other side is slow.

const MEGABYTE = 1024 * 1024;

export function readStdin(megabytes = 256): string {
  let bytes = Buffer.allocUnsafeSlow(16 * 1024);
  for (let size = 0; size <= megabytes * MEGABYTE; ) {
    if (size === bytes.length) bytes = Buffer.concat([bytes], 2 * size);
    const length = whenReady(() => readSync(0, bytes, size, bytes.length - size, null));
    if (length === 0) return withoutBom(bytes.toString('utf8', 0, size));
    size += length;
  }
  throw new Misuse(`The input is over ${megabytes} MB, the most that is read.`);
}

export function writeStdout(text: string): void {
  const bytes = Buffer.from(text);
  for (let done = 0; done < bytes.length; ) done += whenReady(() => writeSync(1, bytes, done));
}

export function pause(milliseconds: number): void {
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, milliseconds);
}

function whenReady(transfer: () => number): number {
  for (;;) {
    try {
      return transfer();
    } catch (error) {
      if (codeOf(error) !== 'EAGAIN') throw error;
      pause(2);
    }
  }
}
