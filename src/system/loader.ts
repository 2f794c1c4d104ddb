#!/usr/bin/env node
// Every .cjs file in dist/ is this program. It runs the bundle of the same name, compiling only the chunks in use.
import { readFileSync } from 'node:fs';
import { Script } from 'node:vm';
import { restoreScript, saveScript } from './bytecode.ts';

/** A bundle's first line, by scripts/build.mjs: its hash, and where each chunk's script lies. */
type Index = { digest: string; places: Record<string, [start: number, end: number]> };
type Text = { source: string; filename: string };
type Module = { exports: unknown };
type Chunk = (module: Module, require: (id: string) => unknown, dirname: string, keep: () => void) => void;

declare global {
  /** Has the program start from bytecode from now on. That writes a file, so only those that start often ask. */
  function keepBytecode(): void;
}

const MAIN = './main.js';

const name = __filename.slice(__dirname.length + 1, -'.cjs'.length);
const path = `${__dirname}/${name}.bundle`;
// Read whole, so that a step which runs for hours keeps its own version when the package is replaced.
const bundle = readFileSync(path);
const body = bundle.indexOf(10) + 1;
const { digest, places }: Index = JSON.parse(bundle.toString('utf8', 0, body));
const main = { name, digest, ...scriptOf(MAIN) };
const restored = restoreScript(main);
const chunks: Record<string, Chunk> = (restored ?? compile(main)).runInThisContext();
const modules: Record<string, Module> = {};

load(MAIN);

function load(id: string): unknown {
  if (!id.startsWith('./')) return process.getBuiltinModule(id) ?? require(id);
  if (!modules[id]) {
    modules[id] = { exports: {} };
    if (!chunks[id]) Object.assign(chunks, compile(scriptOf(id)).runInThisContext());
    chunks[id]?.(modules[id], load, __dirname, keep);
  }
  return modules[id].exports;
}

function keep(): void {
  if (!restored) saveScript(main);
}

function scriptOf(id: string): Text {
  const [start, end] = places[id] as Index['places'][string];
  return { source: bundle.toString('utf8', body + start, body + end), filename: `${path}${id.slice(1)}` };
}

function compile({ source, filename }: Text): Script {
  return new Script(source, { filename });
}
