#!/usr/bin/env node
// Every .cjs file in dist/ is this program. It runs the bundle of the same name, compiling only the chunks in use.
import { readFileSync } from 'node:fs';
import { Script } from 'node:vm';
import { precompiled } from './bytecode.ts';

/** A bundle's first line, by scripts/build.mjs: where each chunk's script lies. A digest asks for saved bytecode. */
type Index = { digest?: string; places: Record<string, [start: number, end: number]> };
type Module = { exports: unknown };
type Chunk = (module: Module, require: (id: string) => unknown, dirname: string) => void;

const MAIN = './main.js';

const name = __filename.slice(__dirname.length + 1, -'.cjs'.length);
const filename = `${__dirname}/${name}.bundle`;
// Read whole, so that a step which runs for hours keeps its own version when the package is replaced.
const bundle = readFileSync(filename);
const body = bundle.indexOf(10) + 1;
const { digest, places }: Index = JSON.parse(bundle.toString('utf8', 0, body));
const chunks: Record<string, Chunk> = {};
const modules: Record<string, Module> = {};

load(MAIN);

function load(id: string): unknown {
  if (!id.startsWith('./')) return process.getBuiltinModule(id) ?? require(id);
  if (!modules[id]) {
    modules[id] = { exports: {} };
    if (!chunks[id]) Object.assign(chunks, compile(id).runInThisContext());
    chunks[id]?.(modules[id], load, __dirname);
  }
  return modules[id].exports;
}

function compile(id: string): Script {
  const [start, end] = places[id] as Index['places'][string];
  const source = bundle.toString('utf8', body + start, body + end);
  const origin = `${filename}${id.slice(1)}`;
  return id === MAIN && digest ? precompiled(source, origin, name, digest) : new Script(source, { filename: origin });
}
