// Fills an npm cache for the packaging tests, whose private network has no registry.
import { execFileSync } from 'node:child_process';
import { copyFileSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { installBuildTools } from '../../scripts/build-tools.mjs';
import { CACHE, OFFLINE_NPMRC } from './npm-cache.mjs';

const root = join(import.meta.dirname, '../..');
const scratch = mkdtempSync(join(tmpdir(), 'overtime-fetch-'));
const npm = (...args) => execFileSync('npm', args, { cwd: scratch, encoding: 'utf8' }).trim();
process.env.npm_config_cache = CACHE;
try {
  // A global install takes the newest versions in range; a build takes the locked ones.
  const { dependencies } = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'));
  const wanted = Object.entries(dependencies).map(([name, range]) => `${name}@${range}`);
  npm('install', '--global', '--prefix', scratch, '--ignore-scripts', '--no-audit', '--no-fund', ...wanted);
  for (const name of ['package.json', 'package-lock.json']) copyFileSync(join(root, name), join(scratch, name));
  // npm 12 installs the tests' libraries too when it prepares a git URL. It can do without their optional binaries.
  npm('ci', '--include=dev', '--omit=optional', '--ignore-scripts', '--no-audit', '--no-fund');
  installBuildTools(scratch);
  writeFileSync(OFFLINE_NPMRC, `registry=${npm('config', 'get', 'registry')}\ncache=${CACHE}\noffline=true\n`, {
    mode: 0o600,
  });
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
