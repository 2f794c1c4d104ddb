import { execFileSync } from 'node:child_process';
import { copyFileSync, mkdtempSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

/** Gives `root` the locked libraries and the bundler, without the tests' 300 MB of Claude Code. */
export function installBuildTools(root) {
  const { name, version, dependencies, devDependencies } = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'));
  const scratch = mkdtempSync(join(root, '.build-tools-'));
  try {
    const manifest = { name, version, dependencies, devDependencies: { esbuild: devDependencies.esbuild } };
    writeFileSync(join(scratch, 'package.json'), JSON.stringify(manifest));
    copyFileSync(join(root, 'package-lock.json'), join(scratch, 'package-lock.json'));
    // A surrounding npm passes its own flags down through the environment.
    const inherited = [
      '--global=false',
      '--location=project',
      '--dry-run=false',
      '--include=dev',
      '--include=optional',
    ];
    const quiet = ['--ignore-scripts', '--no-audit', '--no-fund'];
    execFileSync('npm', ['ci', ...inherited, ...quiet], { cwd: scratch, stdio: ['ignore', 2, 2] });
    rmSync(join(root, 'node_modules'), { recursive: true, force: true });
    renameSync(join(scratch, 'node_modules'), join(root, 'node_modules'));
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}
