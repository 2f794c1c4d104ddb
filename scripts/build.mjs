// Bundles the command line and every hook into dist/. Each is one CommonJS file, which Node starts fastest.
import { readdirSync, rmSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

process.chdir(fileURLToPath(new URL('..', import.meta.url)));

const hooks = readdirSync('src/hooks')
  .filter((name) => name.endsWith('.ts'))
  .map((name) => ({ in: `src/hooks/${name}`, out: `hook-${name.slice(0, -3)}` }));

rmSync('dist', { recursive: true, force: true });
await build({
  entryPoints: [{ in: 'src/cli/main.ts', out: 'cli' }, ...hooks],
  outdir: 'dist',
  outExtension: { '.js': '.cjs' },
  bundle: true,
  platform: 'node',
  target: 'node20',
  format: 'cjs',
  mainFields: ['module', 'main'],
  minifyWhitespace: true,
  minifySyntax: true,
  lineLimit: 200,
  external: ['@lydell/node-pty'],
  logLevel: 'warning',
});
