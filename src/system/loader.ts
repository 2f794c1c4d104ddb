#!/usr/bin/env node
// Every .cjs file in dist/ is this program. It runs one bundle, reading and compiling only the scripts in use.
import { openSync } from 'node:fs';
import { Script } from 'node:vm';
import { type Program, restoreScript, saveScript } from './bytecode.ts';
import { readBytes } from './bytes.ts';

type Place = [start: number, length: number, bytecodeIsKept: boolean];
type Module = { exports: unknown };
type Chunk = (module: Module, require: (id: string) => unknown, dirname: string, keep: () => void) => void;

/** Filled in by scripts/bundle.mjs: the bundle's name and hash, and where each chunk's script lies in it. */
declare const BUNDLE: { name: string; digest: string; places: Record<string, Place> };

declare global {
  /** Has the program start from bytecode from now on. That writes a file, so only those that start often ask. */
  function keepBytecode(): void;
}

const { name, digest, places } = BUNDLE;
const path = `${__dirname}/${name}-${digest}.bundle`;
// Held open, so that a step which runs for hours keeps its own version when the package is replaced.
const bundle = openSync(path, 'r');
const chunks: Record<string, Chunk> = {};
const modules: Record<string, Module> = {};
const unsaved: Program[] = [];
let keeping = false;

load('./main.js');

function load(id: string): unknown {
  if (modules[id]) return modules[id].exports;
  modules[id] = { exports: id[0] === '.' ? {} : (process.getBuiltinModule(id) ?? require(id)) };
  if (places[id] && !chunks[id]) Object.assign(chunks, scriptAt(id, places[id]).runInThisContext());
  chunks[id]?.(modules[id], load, __dirname, keep);
  return modules[id].exports;
}

function scriptAt(id: string, [start, length, kept]: Place): Script {
  const source = readBytes(bundle, start, length).toString('latin1');
  const program = { name: `${name}-${id.slice(2, -3)}`, digest, source, filename: path + id.slice(1) };
  const restored = kept && restoreScript(program);
  if (restored) return restored;
  if (kept) unsaved.push(program);
  if (keeping) keep();
  return new Script(source, { filename: program.filename });
}

function keep(): void {
  keeping = true;
  for (const program of unsaved.splice(0)) saveScript(program);
}
