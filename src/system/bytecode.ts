import { closeSync, fstatSync, openSync, readSync, rmSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { Script } from 'node:vm';
import { listDir, writeAtomic } from './files.ts';
import { stateDir } from './folders.ts';

const KEPT_FOR = 7 * 24 * 3600_000;
/** V8 copies data that is not aligned. */
const STAMP_BYTES = 128;

/**
 * A script from saved bytecode, since compiling is half of what a hook adds to Node's own start.
 * Node 22 has this built in, as `module.enableCompileCache`.
 */
export function precompiled(source: string, filename: string, name: string, digest: string): Script {
  const path = `${stateDir()}/bytecode/${name}-${process.versions.modules}`;
  // V8 tells one source from another by length alone.
  const stamp = `${digest} ${process.version} ${process.arch}`.padEnd(STAMP_BYTES);
  const cachedData = load(path, stamp);
  const saved = cachedData && new Script(source, { filename, cachedData });
  if (saved && !saved.cachedDataRejected) return saved;

  // Otherwise only the functions that have run so far would be saved.
  const { setFlagsFromString } = process.getBuiltinModule('node:v8');
  setFlagsFromString('--no-lazy');
  // Under the same name V8 would hand back the script that it has just compiled.
  const script = new Script(source, { filename: `${filename} ` });
  setFlagsFromString('--lazy');
  save(path, stamp, script.createCachedData());
  return script;
}

/** V8 runs damaged bytecode unchecked. It is stored twice, since a checksum costs more to load than it would save. */
function save(path: string, stamp: string, code: Buffer): void {
  try {
    writeAtomic(path, Buffer.concat([Buffer.from(stamp), code, code]), { durable: false });
    for (const name of listDir(dirname(path))) {
      const other = join(dirname(path), name);
      if (Date.now() - statSync(other).mtimeMs > KEPT_FOR) rmSync(other);
    }
  } catch {
    // The hook is then slower, and no less right.
  }
}

function load(path: string, stamp: string): Buffer | undefined {
  try {
    const file = openSync(path, 'r');
    const { size, uid, mode } = fstatSync(file);
    const bytes = Buffer.allocUnsafe(size);
    const whole = readSync(file, bytes, 0, size, 0) === size;
    closeSync(file);
    const ours = uid === process.getuid?.() && (mode & 0o077) === 0;
    if (!whole || !ours || bytes.toString('latin1', 0, STAMP_BYTES) !== stamp) return undefined;
    const middle = (size + STAMP_BYTES) / 2;
    const code = bytes.subarray(STAMP_BYTES, middle);
    return code.length > 0 && code.equals(bytes.subarray(middle)) ? code : undefined;
  } catch {
    return undefined;
  }
}
