import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join, relative, resolve } from 'node:path';
import { expect, test } from 'vitest';
import { ROOT } from './support/sandbox.ts';

/** From the entrances down. docs/architecture.md describes each. */
const LAYERS = [
  ...['cli', 'hooks', 'wrapper', 'actions', 'run', 'schedulers', 'report', 'undo', 'confine', 'jobs'],
  ...['guard', 'limits', 'spend', 'snapshots', 'claude', 'settings', 'secrets', 'system'],
];

const SRC = join(ROOT, 'src');
const sources = new Map(
  readdirSync(SRC, { recursive: true })
    .filter((name) => name.endsWith('.ts'))
    .map((name) => [name, readFileSync(join(SRC, name), 'utf8')]),
);
const importsOf = (text) => Array.from(text.matchAll(/(?:from |import\(|import )'([^']+)'/g), (match) => match[1]);

test('imports run down the layers, never up', () => {
  const layerOf = (file) => LAYERS.indexOf(file.split('/')[0]);
  expect([...sources.keys()].filter((file) => layerOf(file) < 0)).toEqual([]);
  const upward = [...sources].flatMap(([file, text]) =>
    importsOf(text)
      .filter((target) => target.startsWith('.') && target.endsWith('.ts'))
      .map((target) => relative(SRC, resolve(SRC, dirname(file), target)))
      .filter((target) => layerOf(target) < layerOf(file))
      .map((target) => `${file} imports ${target}`),
  );
  expect(upward).toEqual([]);
});

test('every dependency is imported', () => {
  const { dependencies } = JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8'));
  const imported = [...sources.values()].flatMap(importsOf);
  const used = (name) => imported.some((target) => target === name || target.startsWith(`${name}/`));
  expect(Object.keys(dependencies).filter((name) => !used(name))).toEqual([]);
});

test('every exported value is used by other source, or by its own file', () => {
  const everything = [...sources.values()].join('\n');
  const dead = [...sources].flatMap(([file, text]) =>
    Array.from(text.matchAll(/^export (?:async )?(?:function\*?|const|class) (\w+)/gm), (match) => match[1])
      .filter((name) => everything.match(new RegExp(`\\b${name}\\b`, 'g')).length === 1)
      .map((name) => `${name} in ${file}`),
  );
  expect(dead).toEqual([]);
});

test('nothing is exported for its own file alone', () => {
  const others = ['test', 'scripts'].flatMap((folder) =>
    readdirSync(join(ROOT, folder), { recursive: true })
      .filter((name) => /\.(ts|mjs)$/.test(name))
      .map((name) => readFileSync(join(ROOT, folder, name), 'utf8')),
  );
  const users = new Map();
  for (const text of [...sources.values(), ...others]) {
    for (const word of new Set(text.match(/\w+/g))) users.set(word, (users.get(word) ?? 0) + 1);
  }
  const needless = [...sources].flatMap(([file, text]) =>
    Array.from(text.matchAll(/^export (?:async )?(?:function\*?|const|class|type) (\w+)/gm), (match) => match[1])
      .filter((name) => users.get(name) === 1)
      .map((name) => `${name} in ${file}`),
  );
  expect(needless).toEqual([]);
});
