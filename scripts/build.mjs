// Builds dist/: a program for the command line, and one for each hook.
import { mkdirSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { basename } from 'node:path';
import { fileURLToPath } from 'node:url';
import { programFiles, scriptsOf } from './bundle.mjs';

/** Imported on demand, but so often that they join the command line's first script. */
const QUICK = ['src/actions/sweep.ts', ...['list', 'status', 'spend'].map((verb) => `src/cli/verbs/${verb}.ts`)];
/** These start all day, and seldom need what they import on demand. */
const APART = ['status-line', 'user-prompt-submit'];

process.chdir(fileURLToPath(new URL('..', import.meta.url)));

const hooks = readdirSync('src/hooks')
  .filter((file) => file.endsWith('.ts'))
  .map((file) => basename(file, '.ts'));
const program = async (name, source, options) => programFiles(name, await scriptsOf(source, options));
const programs = await Promise.all([
  program('cli', 'src/cli/main.ts', { quick: QUICK }),
  ...hooks.map((hook) => program(`hook-${hook}`, `src/hooks/${hook}.ts`, { apart: APART.includes(hook) })),
]);

rmSync('dist', { recursive: true, force: true });
mkdirSync('dist');
for (const [file, text] of programs.flatMap(Object.entries)) {
  writeFileSync(`dist/${file}`, text, { mode: file === 'cli.cjs' ? 0o755 : 0o644 });
}
