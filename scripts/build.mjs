// Builds dist/. The command line and each hook become NAME.bundle, and NAME.cjs, which is src/system/loader.ts.
import { createHash } from 'node:crypto';
import { mkdirSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { basename } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build, transform } from 'esbuild';

/** Imported on demand, but so often that they join the command line's first script, whose bytecode is kept. */
const QUICK = ['src/actions/sweep.ts', ...['list', 'status', 'spend'].map((verb) => `src/cli/verbs/${verb}.ts`)];

const OUTPUT = { platform: 'node', target: 'node20', logLevel: 'warning' };
const COMPACT = { ...OUTPUT, format: 'cjs', minifyWhitespace: true, minifySyntax: true, lineLimit: 200 };

process.chdir(fileURLToPath(new URL('..', import.meta.url)));

const hooks = readdirSync('src/hooks')
  .filter((file) => file.endsWith('.ts'))
  .map((file) => basename(file, '.ts'));
const [loader, ...bundles] = await Promise.all([
  build({ ...COMPACT, entryPoints: ['src/system/loader.ts'], bundle: true, write: false }),
  bundle('cli', 'src/cli/main.ts', QUICK),
  ...hooks.map((hook) => bundle(`hook-${hook}`, `src/hooks/${hook}.ts`)),
]);

rmSync('dist', { recursive: true, force: true });
mkdirSync('dist');
for (const { name, text } of bundles) {
  writeFileSync(`dist/${name}.bundle`, text);
  writeFileSync(`dist/${name}.cjs`, loader.outputFiles[0].text, { mode: name === 'cli' ? 0o755 : 0o644 });
}

/** Splits a program at each `import()`. What it always needs is the first script, and every other chunk is its own. */
async function bundle(name, source, quick = []) {
  const { outputFiles, metafile } = await build({
    ...OUTPUT,
    entryPoints: { main: source },
    outdir: '.',
    bundle: true,
    splitting: true,
    format: 'esm',
    mainFields: ['module', 'main'],
    external: ['@lydell/node-pty'],
    metafile: true,
    write: false,
  });
  const starts = Object.entries(metafile.outputs).filter(([, { entryPoint }]) =>
    [source, ...quick].includes(entryPoint),
  );
  const always = new Set(starts.map(([file]) => file));
  for (const chunk of always) {
    for (const { path, kind, external } of metafile.outputs[chunk].imports) {
      if (kind === 'import-statement' && !external) always.add(basename(path));
    }
  }
  const chunks = await Promise.all(outputFiles.map(asFunction));
  const lazy = chunks.filter(({ file }) => !always.has(file));
  const places = {};
  let body = '';
  for (const group of [chunks.filter(({ file }) => always.has(file)), ...lazy.map((chunk) => [chunk])]) {
    const start = Buffer.byteLength(body);
    body += `"use strict";({${group.map(({ file, code }) => `"./${file}":${code}`).join(',\n')}});\n`;
    places[`./${always.has(group[0].file) ? 'main.js' : group[0].file}`] = [start, Buffer.byteLength(body)];
  }
  const digest = createHash('sha256').update(body).digest('hex');
  return { name, text: `${JSON.stringify({ digest, places })}\n${body}` };
}

/** The parentheses make V8 compile the function at once, where it would otherwise parse it twice. */
async function asFunction({ path, text }) {
  // This pass can no longer tell the libraries' code from ours, and would warn about theirs.
  const { code } = await transform(text, { ...COMPACT, logLevel: 'error', supported: { 'dynamic-import': false } });
  return { file: basename(path), code: `(function(module,require,__dirname,keepBytecode){${asAscii(code)}})` };
}

/** esbuild leaves regular expressions unescaped, and one wide character slows the decoding of a whole script. */
function asAscii(code) {
  if (code.includes('String.raw')) return code;
  return code.replace(/[\u0080-\uffff]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);
}
