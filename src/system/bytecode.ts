// Compiling is half of what a hook adds to Node's own start. Node 22 has a cache built in: `module.enableCompileCache`.
import { rmSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { Script } from 'node:vm';
import { readWhole } from './bytes.ts';
import { listDir, writeAtomic } from './files.ts';
import { stateDir } from './folders.ts';

/** `digest` is a hash of the source, which V8 itself tells from another by length alone. */
export type Program = { name: string; digest: string; source: string; filename: string };

const KEPT_FOR = 7 * 24 * 3600_000;
/** A multiple of eight, since V8 copies data that is not aligned. */
const STAMP_BYTES = 128;

/** The script from saved bytecode, if that is the user's own, whole, and made from this source by this Node. */
export function restoreScript(program: Program): Script | undefined {
  const bytes = readPrivate(pathOf(program));
  if (bytes?.toString('latin1', 0, STAMP_BYTES) !== stampOf(program)) return undefined;
  const middle = (bytes.length + STAMP_BYTES) / 2;
  const cachedData = bytes.subarray(STAMP_BYTES, middle);
  if (!cachedData.equals(bytes.subarray(middle))) return undefined;
  const script = new Script(program.source, { filename: program.filename, cachedData });
  return script.cachedDataRejected ? undefined : script;
}

/** V8 runs damaged bytecode unchecked. So it is stored twice: to compare costs less than to load a checksum. */
export function saveScript(program: Program): void {
  const path = pathOf(program);
  const code = compileAll(program).createCachedData();
  try {
    writeAtomic(path, Buffer.concat([Buffer.from(stampOf(program)), code, code]), { durable: false });
    for (const name of listDir(dirname(path))) {
      const other = join(dirname(path), name);
      if (Date.now() - statSync(other).mtimeMs > KEPT_FOR) rmSync(other);
    }
  } catch {
    // The program is then slower, and no less right.
  }
}

/** By default V8 compiles a function only when it is first called. */
function compileAll({ source, filename }: Program): Script {
  const { setFlagsFromString } = process.getBuiltinModule('node:v8');
  setFlagsFromString('--no-lazy');
  // Under the same name V8 would hand back the script that it has already compiled.
  const script = new Script(source, { filename: `${filename} ` });
  setFlagsFromString('--lazy');
  return script;
}

function readPrivate(path: string): Buffer | undefined {
  try {
    const { bytes, stats } = readWhole(path);
    return stats.uid === process.getuid?.() && (stats.mode & 0o077) === 0 ? bytes : undefined;
  } catch {
    return undefined;
  }
}

function pathOf({ name }: Program): string {
  return `${stateDir()}/bytecode/${name}-${process.versions.modules}`;
}

function stampOf({ digest }: Program): string {
  return `${digest} ${process.version} ${process.arch}`.padEnd(STAMP_BYTES);
}
