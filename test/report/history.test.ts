import { rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { readDiffs } from '../../src/git/diffs.ts';
import { locate } from '../../src/git/git.ts';
import { readHistory } from '../../src/git/history.ts';
import { sandbox } from '../support/sandbox.ts';

async function repository(context) {
  const box = sandbox(context);
  box.git('config', 'diff.noprefix', 'true');
  box.git('config', 'color.ui', 'always');
  const repo = await locate(box.project, box.env);
  /** Commits everything, and returns each changed file with its hunks. */
  const commit = async () => {
    box.git('add', '-A');
    box.git('commit', '-q', '--allow-empty', '-m', 'Change');
    const { commits } = await readHistory(repo, [box.git('rev-parse', 'HEAD')], []);
    const diffs = (await readDiffs(repo, commits)).get(commits[0].sha);
    return commits[0].files.map((file, index) => ({ ...file, diff: diffs?.[index] }));
  };
  return { box, repo, commit };
}

test('every file gets its own diff, whatever its name and content', async (context) => {
  const { box, commit } = await repository(context);
  const name = fc.string({ unit: fc.constantFrom(...'a1 \t\n"\\é-'), minLength: 1, maxLength: 6 });
  const line = fc.constantFrom('diff --git a/x b/x', 'a'.repeat(40), '@@ -1 +1 @@', 'é', '');
  let round = 0;
  await fc.assert(
    fc.asyncProperty(fc.dictionary(name, fc.array(line, { minLength: 1 }), { maxKeys: 8 }), async (files) => {
      round++;
      const expected = Object.entries(files).map(([file, lines]) => {
        box.write(`${round}/${file}`, `${lines.join('\n')}\n`);
        return [`${round}/${file}`, lines.map((text) => `+${text}`)];
      });
      const found = (await commit()).map(({ path, diff }) => [path, diff.split('\n').slice(1)]);
      expect(Object.fromEntries(found)).toEqual(Object.fromEntries(expected));
    }),
    { numRuns: 10 },
  );
});

test('renames, links, binary and large files keep files and diffs in step', async (context) => {
  const { box, repo, commit } = await repository(context);
  box.write('b-link', 'A file\n');
  await commit();
  box.git('mv', 'README.md', 'a-moved.md');
  rmSync(join(box.project, 'b-link'));
  symlinkSync('target', join(box.project, 'b-link'));
  box.write('c-binary', '\0');
  box.write('d-large', 'x'.repeat(2e6));
  box.write('e-text', 'Text\n');
  expect(await commit()).toEqual([
    { path: 'a-moved.md', renamedFrom: 'README.md', added: 0, removed: 0, diff: '' },
    { path: 'b-link', added: 1, removed: 1, diff: expect.stringMatching(/-A file.*\+target/s) },
    { path: 'c-binary', diff: '' },
    { path: 'd-large', diff: '' },
    { path: 'e-text', added: 1, removed: 0, diff: '@@ -0,0 +1 @@\n+Text' },
  ]);
  expect((await readHistory(repo, ['HEAD'], [{ head: 'HEAD' }])).files).toHaveLength(5);
});

test('reading stops at a limit of bytes, and gives no half of a diff', async (context) => {
  const { box, commit } = await repository(context);
  const content = 'x'.repeat(1e6);
  for (let n = 10; n < 30; n++) box.write(`file${n}`, `${content}\n`);
  const sizes = (await commit()).map(({ diff }) => diff?.length);
  expect(sizes).toEqual([...Array(16).fill(`@@ -0,0 +1 @@\n+${content}`.length), ...Array(4).fill(undefined)]);
});
