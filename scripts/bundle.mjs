// A program is NAME-DIGEST.bundle, which holds its scripts, and NAME.cjs, which is src/system/loader.ts.
// A script is { id, chunks, kept }: the chunk that it is loaded for, all its chunks' code, and whether its bytecode is kept.
import { createHash } from 'node:crypto';
import { basename, relative, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build, transform } from 'esbuild';

const ROOT = fileURLToPath(new URL('..', import.meta.url));
const OUTPUT = { platform: 'node', target: 'node20', logLevel: 'warning' };
const COMPACT = { ...OUTPUT, format: 'cjs', minifyWhitespace: true, minifySyntax: true, lineLimit: 200 };

/** commander loads child_process, 3 ms of every start, for subcommands that are programs of their own. We have none. */
const LEAN_COMMANDER = {
  name: 'lean-commander',
  setup(build) {
    build.onResolve({ filter: /^node:child_process$/ }, ({ importer, path }) =>
      importer.includes('/commander/lib/') ? { path, namespace: 'empty' } : undefined,
    );
    build.onLoad({ filter: /./, namespace: 'empty' }, () => ({ contents: '' }));
  },
};

/**
 * Splits a program at each `import()`. What it always needs, with the `quick` files, is the first script, and every
 * other chunk is its own. With `apart`, what is imported shares no code with the first script, which stays the smaller.
 */
export async function scriptsOf(source, { entry = 'main', quick = [], apart = false } = {}) {
  const parts = new Map();
  const { outputFiles, metafile } = await build({
    ...OUTPUT,
    absWorkingDir: ROOT,
    entryPoints: { [entry]: source },
    chunkNames: `${entry}-[name]-[hash]`,
    outdir: '.',
    bundle: true,
    splitting: true,
    format: 'esm',
    mainFields: ['module', 'main'],
    external: ['@lydell/node-pty'],
    plugins: [LEAN_COMMANDER, ...(apart ? [setAside(parts)] : [])],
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
  const chunks = await Promise.all(outputFiles.map(async ({ path, text }) => [basename(path), await asCommonJs(text)]));
  const others = await Promise.all([...parts].sort().map(([name, file]) => scriptsOf(file, { entry: name })));
  return [
    { id: `${entry}.js`, chunks: chunks.filter(([file]) => always.has(file)), kept: true },
    ...chunks.filter(([file]) => !always.has(file)).map((chunk) => ({ id: chunk[0], chunks: [chunk], kept: false })),
    ...others.flat(),
  ];
}

/** The text of the program's two files, by name. */
export async function programFiles(name, scripts) {
  const places = {};
  let body = '';
  for (const { id, chunks, kept } of scripts) {
    const text = asAscii(`"use strict";({${chunks.map(asProperty).join(',\n')}});\n`);
    places[`./${id}`] = [body.length, text.length, kept];
    body += text;
  }
  const digest = createHash('sha256').update(body).digest('hex').slice(0, 16);
  const { outputFiles } = await build({
    ...OUTPUT,
    absWorkingDir: ROOT,
    entryPoints: ['src/system/loader.ts'],
    define: { BUNDLE: JSON.stringify({ name, digest, places }) },
    bundle: true,
    write: false,
  });
  return { [`${name}-${digest}.bundle`]: body, [`${name}.cjs`]: await quickToStart(outputFiles[0].text) };
}

/** The loader has no bytecode, and runs nearly all its functions. So they go into parentheses too, and to the top. */
async function quickToStart(loader) {
  const declaration = /^function (\w+)\(.*?^\}$/gms;
  const functions = Array.from(loader.matchAll(declaration), ([code, name]) => `var ${name} = (${code});`);
  const code = loader
    .replace(declaration, '')
    .replace('"use strict";', (directive) => directive + functions.join(''))
    // The first use of `require` costs more.
    .replaceAll('require("node:', 'process.getBuiltinModule("node:');
  return (await transform(code, COMPACT)).code;
}

/** Leaves each `import()` of our own files unresolved, and notes the file in `parts`. */
function setAside(parts) {
  return {
    name: 'set-aside',
    setup(build) {
      build.onResolve({ filter: /\.ts$/ }, ({ kind, path, resolveDir }) => {
        if (kind !== 'dynamic-import') return undefined;
        const file = relative(ROOT, resolve(resolveDir, path));
        const name = file.replace(/^src\/|\.ts$/g, '').replaceAll('/', '-');
        parts.set(name, file);
        return { path: `./${name}.js`, external: true };
      });
    },
  };
}

async function asCommonJs(text) {
  // This pass can no longer tell the libraries' code from ours, and would warn about theirs.
  return (await transform(text, { ...COMPACT, logLevel: 'error', supported: { 'dynamic-import': false } })).code;
}

/** The parentheses make V8 compile the function at once, where it would otherwise parse it twice. */
function asProperty([file, code]) {
  return `"./${file}":(function(module,require,__dirname,keepBytecode){${code}})`;
}

/** ASCII needs no decoding. esbuild leaves wide characters only in patterns, where an escape means the same. */
function asAscii(code) {
  return code.replace(/[\u0080-\uffff]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);
}
