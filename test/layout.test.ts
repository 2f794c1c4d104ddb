import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join, relative, resolve } from 'node:path';
import { expect, test } from 'vitest';
import { ROOT } from './support/sandbox.ts';

/** From the entrances down, as the architecture page lists them. */
const LAYERS = Array.from(
  readFileSync(join(ROOT, 'docs/architecture.md'), 'utf8').matchAll(/^\| `([\w-]+)\/` \|/gm),
  ([, folder]) => folder,
);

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
