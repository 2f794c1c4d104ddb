import { readFileSync, statSync } from 'node:fs';
import { Script } from 'node:vm';
import { writeAtomic } from '../../system/files.ts';
import { stateDir } from '../../system/folders.ts';

/**
 * Runs a bundle in dist/ from saved bytecode, since compiling is half of what a hook adds to Node's own start.
 * Node 22 has this built in, as `module.enableCompileCache`.
 */
export function runPrecompiled(bundle: string): void {
  const filename = `${__dirname}/${bundle}`;
  const { ino, ctimeMs } = statSync(filename);
  // V8 tells one source from another by length alone.
  const stamp = `${ino} ${ctimeMs} ${process.version}\n`;
  const source = `(function(require,__dirname){${readFileSync(filename, 'utf8')}\n})`;
  const path = `${stateDir()}/bytecode/${bundle}-${process.versions.modules}`;
  const cachedData = load(path, stamp);
  let script = cachedData && new Script(source, { filename, cachedData });
  if (!script || script.cachedDataRejected) script = compileAndSave(source, filename, path, stamp);
  script.runInThisContext()(process.getBuiltinModule, __dirname);
}

function load(path: string, stamp: string): Buffer | undefined {
  try {
    const saved = readFileSync(path);
    return saved.toString('latin1', 0, stamp.length) === stamp ? saved.subarray(stamp.length) : undefined;
  } catch {
    return undefined;
  }
}

function compileAndSave(source: string, filename: string, path: string, stamp: string): Script {
  // Otherwise only the functions that have run so far would be saved.
  const { setFlagsFromString } = process.getBuiltinModule('node:v8');
  setFlagsFromString('--no-lazy');
  // Under the same name V8 would hand back the script that it has just compiled.
  const script = new Script(source, { filename: `${filename} ` });
  setFlagsFromString('--lazy');
  try {
    writeAtomic(path, Buffer.concat([Buffer.from(stamp), script.createCachedData()]));
  } catch {
    // The hook is then slower, and no less right.
  }
  return script;
}
