import { closeSync, fstatSync, openSync, readSync, type Stats } from 'node:fs';

/** A large block lies just past the start of a page. Some AMD processors read a file into there four times slower. */
const SKEW = 64;

/** Memory to read a file into, at an address that is a multiple of eight. */
export function allocate(size: number): Buffer {
  return Buffer.from(new ArrayBuffer(SKEW + size), SKEW);
}

/** A larger block that begins with the same bytes. */
export function enlarged(bytes: Uint8Array, size: number): Buffer {
  const larger = allocate(size);
  larger.set(bytes);
  return larger;
}

/** Part of an open file; less where the file ends. */
export function readBytes(file: number, start: number, length: number): Buffer {
  const bytes = allocate(length);
  return bytes.subarray(0, readSync(file, bytes, 0, length, start));
}

/** Node compiles each of its functions at first use, so a hook reads all bytes through the same few. */
export function readWhole(path: string): { bytes: Buffer; stats: Stats } {
  const file = openSync(path, 'r');
  try {
    const stats = fstatSync(file);
    return { bytes: readBytes(file, 0, stats.size), stats };
  } finally {
    closeSync(file);
  }
}
