// Makes a fresh clone ready: installs the locked dependencies if they are missing or stale, then builds.
import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync, rmSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

process.chdir(fileURLToPath(new URL('..', import.meta.url)));

const packagesIn = (lockfile) => (existsSync(lockfile) ? JSON.parse(readFileSync(lockfile, 'utf8')).packages : {});
const installed = packagesIn('node_modules/.package-lock.json');
const isStale = ([path, { version, optional }]) => path && !optional && installed[path]?.version !== version;
if (Object.entries(packagesIn('package-lock.json')).some(isStale)) {
  // If this is a link to another checkout's folder, npm would empty that folder.
  rmSync('node_modules', { recursive: true, force: true });
  execFileSync('npm', ['ci', '--global=false', '--include=dev', '--ignore-scripts', '--no-audit', '--no-fund'], {
    stdio: 'inherit',
  });
}
await import('./build.mjs');
