// Builds the package in a folder of its own and then swaps it in, so that hooks and jobs never meet half a build.
import { spawnSync } from 'node:child_process';
import {
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { BIN, DATA, digestOf, FAILURE_LOG, PACKAGE, SOURCE, STAMP, WORK_PREFIX, workFolders } from './places.mjs';

const PATIENCE = 10 * 60_000;

// Left by a build that was killed.
for (const folder of workFolders()) {
  if (statSync(folder, { throwIfNoEntry: false })?.mtimeMs < Date.now() - 2 * PATIENCE) remove(folder);
}
remove(FAILURE_LOG);
const work = mkdtempSync(join(DATA, WORK_PREFIX));
try {
  const fresh = join(work, 'package');
  build(fresh);
  if (existsSync(PACKAGE)) renameSync(PACKAGE, join(work, 'old'));
  renameSync(fresh, PACKAGE);
  mkdirSync(BIN, { recursive: true });
  if (!existsSync(join(BIN, 'overtime-ctl'))) symlinkSync('../package/dist/cli.cjs', join(BIN, 'overtime-ctl'));
} catch (error) {
  writeFileSync(FAILURE_LOG, `${error.message}\n`);
} finally {
  remove(work);
}

function build(folder) {
  const digest = digestOf();
  for (const name of readdirSync(SOURCE))
    cpSync(realpathSync(join(SOURCE, name)), join(folder, name), { recursive: true });
  const options = { cwd: folder, encoding: 'utf8', timeout: PATIENCE };
  const { status, stderr, error } = spawnSync(process.execPath, ['scripts/prepare.mjs'], options);
  if (status !== 0) throw error ?? new Error(stderr);
  writeFileSync(join(folder, STAMP), digest);
}

function remove(path) {
  rmSync(path, { recursive: true, force: true });
}
