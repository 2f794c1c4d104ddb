// npm run bench -- [--quick] [--docs] [--seed N] [NAME…]
// Installs the packed package and its peers into a scratch prefix, then runs the suites with no network.
import { execFileSync, spawnSync } from 'node:child_process';
import { mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { readOptions } from './options.mjs';

const PEERS = ['ccusage@20.0.24', 'ccstatusline@2.2.30'];

readOptions(process.argv.slice(2));
await import('../setup.mjs');

const prefix = mkdtempSync(join(tmpdir(), 'overtime-bench-'));
const npm = (...args) =>
  execFileSync('npm', [...args, '--ignore-scripts', '--loglevel=error'], { stdio: ['ignore', 'ignore', 'inherit'] });
// Ctrl-C reaches the suites too. This process stays, to delete their gigabyte.
process.on('SIGINT', () => {});
try {
  npm('pack', '--pack-destination', prefix);
  const tarball = join(prefix, readdirSync(prefix)[0]);
  npm('install', '--global=false', '--prefix', prefix, '--no-audit', '--no-fund', tarball, ...PEERS);
  const suites = [process.execPath, '--import', './scripts/bench/typescript.mjs', 'scripts/bench/run.mjs'];
  const { status } = spawnSync('sh', ['scripts/isolated.sh', ...suites, ...process.argv.slice(2)], {
    env: { PATH: process.env.PATH, HOME: prefix, BENCH_PREFIX: prefix },
    stdio: 'inherit',
  });
  process.exitCode = status ?? 1;
} finally {
  rmSync(prefix, { recursive: true, force: true });
}
