import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { ROOT } from './support/sandbox.ts';

const filesIn = (folder, ending) =>
  readdirSync(join(ROOT, folder), { recursive: true })
    .filter((name) => name.endsWith(ending))
    .map((name) => join(folder, name));
const read = (file) => readFileSync(join(ROOT, file), 'utf8');
const prose = (page) => read(page).replace(/^```[\s\S]*?^```/gm, '');
const captures = (text, pattern) => Array.from(text.matchAll(pattern), (match) => match[1]);

const DOCS = filesIn('docs', '.md');
const PAGES = ['README.md', 'CHANGELOG.md', 'CONTRIBUTING.md', ...DOCS];

/** As GitHub makes them. */
const anchorsOf = (page) =>
  captures(prose(page), /^#+ (.*)/gm).map((heading) =>
    heading
      .toLowerCase()
      .replace(/[^\p{L}\d _-]/gu, '')
      .replaceAll(' ', '-'),
  );

const linksOf = (page) =>
  captures(prose(page), /\]\((?!\w+:)([^)]+)\)/g).map((link) => {
    const [path, anchor] = link.split('#');
    return { page, link, anchor, target: path ? join(dirname(page), path) : page };
  });

test('every relative link and anchor in the docs resolves', () => {
  const broken = PAGES.flatMap(linksOf).filter(
    ({ target, anchor }) => !existsSync(join(ROOT, target)) || (anchor && !anchorsOf(target).includes(anchor)),
  );
  expect(broken.map(({ page, link }) => `${page}: ${link}`)).toEqual([]);
});

test('the README links to every page', () => {
  const linked = linksOf('README.md').map(({ target }) => target);
  expect(DOCS.filter((page) => !linked.includes(page))).toEqual([]);
});

test('the pages that the program names exist', () => {
  const files = [...filesIn('src', '.ts'), 'plugin/README.md'];
  const named = files.flatMap((file) => captures(read(file), /\b(docs\/[\w-]+\.md)/g));
  expect(named).not.toEqual([]);
  expect(named.filter((page) => !DOCS.includes(page))).toEqual([]);
});
