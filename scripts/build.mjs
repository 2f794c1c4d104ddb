// Builds dist/: a bundle for the command line, one for each hook, and one for each heavy part that they seldom need.
import { readdirSync, rmSync } from 'node:fs';
import { basename, join, relative } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

process.chdir(fileURLToPath(new URL('..', import.meta.url)));

const hooksIn = (folder, prefix) =>
  readdirSync(`src/hooks/${folder}`).map((file) => [prefix + basename(file, '.ts'), `src/hooks/${folder}/${file}`]);
const hooks = [
  ...hooksIn('session', ''),
  ...hooksIn('run', 'run-'),
  ...hooksIn('module', 'module-'),
  ['status-line', 'src/status-line/status-line.ts'],
];

/** These hold all that they import, so a step that runs for hours keeps its version when the package is replaced. */
const PARTS = {
  'src/cli/all-verbs.ts': 'all-verbs.cjs',
  'src/hooks/slash/overtime-command.ts': 'overtime-command.cjs',
  'src/lifecycle/end/sweep.ts': 'sweep.cjs',
  'src/lifecycle/on-limit/subagent-limit.ts': 'subagent-limit.cjs',
  'src/run/committed-secrets.ts': 'committed-secrets.cjs',
  'src/schedulers/choose.ts': 'schedulers.cjs',
};
const withoutParts = {
  name: 'without-parts',
  setup: ({ onResolve }) =>
    onResolve({ filter: /\.ts$/ }, ({ kind, resolveDir, path }) => {
      const part = kind === 'dynamic-import' && PARTS[relative('.', join(resolveDir, path))];
      return part ? { path: `./${part}`, external: true } : undefined;
    }),
};

const bundle = (options) =>
  build({
    platform: 'node',
    target: 'node20',
    bundle: true,
    mainFields: ['module', 'main'],
    external: ['@lydell/node-pty', './hook-*.bundle.cjs'],
    minify: true,
    // As literals these patterns are compiled when the bundle is read, and import() would start a second loader.
    supported: { 'regexp-unicode-property-escapes': false, 'dynamic-import': false },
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
  bundle({ entryPoints: ['src/cli/main.ts'], outfile: 'dist/cli.cjs', plugins: [withoutParts] }),
  // Claude Code reads the module's source before it runs it, so that stays plain.
  build({ entryPoints: ['src/module/register.ts'], outfile: 'dist/module.js', bundle: true, format: 'esm' }),
  ...Object.entries(PARTS).map(([source, part]) => bundle({ entryPoints: [source], outfile: `dist/${part}` })),
  ...hooks.flatMap(([hook, source]) => [
    bundle({ entryPoints: [source], outfile: `dist/hook-${hook}.bundle.cjs`, plugins: [withoutParts] }),
    bundle({ stdin: { contents: starter(hook), resolveDir: '.' }, outfile: `dist/hook-${hook}.cjs` }),
  ]),
]);
