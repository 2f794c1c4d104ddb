// Builds dist/: a bundle for the command line, and one for each hook. None loads a part of itself later, so a step that
// runs for hours keeps its own version when the package is replaced.
import { readdirSync, rmSync } from 'node:fs';
import { basename } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

process.chdir(fileURLToPath(new URL('..', import.meta.url)));

const hooksIn = (folder, prefix) =>
  readdirSync(`src/hooks/${folder}`).map((file) => [prefix + basename(file, '.ts'), `src/hooks/${folder}/${file}`]);
const hooks = [...hooksIn('session', ''), ...hooksIn('run', 'run-'), ['status-line', 'src/status-line/status-line.ts']];
const bundle = (options) =>
  build({
    platform: 'node',
    target: 'node20',
    bundle: true,
    mainFields: ['module', 'main'],
    external: ['@lydell/node-pty', './hook-*.bundle.cjs'],
    minify: true,
    // As literals these patterns are compiled when the bundle is read, even if nothing runs them.
    supported: { 'regexp-unicode-property-escapes': false },
    lineLimit: 200,
    logLevel: 'warning',
    ...options,
  });

/** Node's compile cache serves only what is loaded after it is switched on, so a hook starts from a file of its own. */
const starter = (hook) => `
  import { useCompileCache } from './src/state/compile-cache.ts';
  useCompileCache();
  require('./hook-${hook}.bundle.cjs');`;

rmSync('dist', { recursive: true, force: true });
await Promise.all([
  bundle({ entryPoints: ['src/cli/main.ts'], outfile: 'dist/cli.cjs' }),
  ...hooks.flatMap(([hook, source]) => [
    bundle({ entryPoints: [source], outfile: `dist/hook-${hook}.bundle.cjs` }),
    bundle({ stdin: { contents: starter(hook), resolveDir: '.' }, outfile: `dist/hook-${hook}.cjs` }),
  ]),
]);
