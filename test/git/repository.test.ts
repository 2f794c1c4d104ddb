import { readFileSync, rmSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { commitsSinceSync } from '../../src/git/commit-count.ts';
import { excludeIn } from '../../src/git/exclude.ts';
import { locate } from '../../src/git/git.ts';
import { inspect, uncommitted } from '../../src/git/repository.ts';
import { fingerprint } from '../../src/snapshots/fingerprint.ts';
import { commitAll, everything } from '../snapshots/trees.ts';
import { sandbox } from '../support/sandbox.ts';

test('outside git, in a missing folder or with no git, there is no repository', async (context) => {
  const box = sandbox(context);
  const places = [
    [box.home, { ...box.env, GIT_DIR: join(box.project, '.git') }],
    [join(box.project, 'gone'), box.env],
    [box.project, { PATH: box.bin }],
  ];
  for (const [dir, env] of places) {
    expect(await inspect(dir, env)).toBeUndefined();
    expect(await uncommitted(dir, env)).toEqual([]);
    expect(commitsSinceSync(dir, undefined, env)).toBe(0);
  }
});

test('tells the branch and HEAD, when there is one', async (context) => {
  const box = sandbox(context);
  const [top, head] = [box.project, box.git('rev-parse', 'HEAD')];
  expect(await inspect(top, box.env)).toEqual({ top, branch: 'main', head });
  box.git('checkout', '-q', '--detach');
  expect(await inspect(top, box.env)).toEqual({ top, head });
  box.git('checkout', '-q', '--orphan', 'fix/é');
  expect(await inspect(top, box.env)).toEqual({ top, branch: 'fix/é' });
  expect(commitsSinceSync(top, undefined, box.env)).toBe(0);
});

test('the fingerprint follows content and HEAD, not times, staging or ignored files', async (context) => {
  const box = sandbox(context);
  box.write('.gitignore', '*.log\n');
  let last = await fingerprint(box.project, box.env);
  const changes = async (action) => {
    action();
    const [untouched, previous] = [everything(box), last];
    last = await fingerprint(box.project, box.env);
    expect(everything(box)).toEqual(untouched);
    return last !== previous;
  };
  expect(await changes(() => utimesSync(join(box.project, 'README.md'), 1, 1))).toBe(false);
  expect(await changes(() => box.write('run.log', 'x'))).toBe(false);
  expect(await changes(() => box.write('.claude/overtime-log.md', 'x'))).toBe(false);
  expect(await changes(() => box.write('new.txt', 'a'))).toBe(true);
  expect(await changes(() => box.write('new.txt', 'b'))).toBe(true);
  expect(await changes(() => box.git('add', 'new.txt'))).toBe(false);
  expect(await changes(() => box.git('rm', '-q', '--cached', 'README.md'))).toBe(false);
  expect(await changes(() => box.git('commit', '-qm', 'Work'))).toBe(true);
  expect(await changes(() => rmSync(join(box.project, 'new.txt')))).toBe(true);
  expect(await changes(() => box.git('init', '-q', 'nested'))).toBe(true);
  expect(await changes(() => box.write('nested/file', 'x'))).toBe(true);
});

test('outside git the fingerprint follows content', async (context) => {
  const box = sandbox(context);
  const now = () => fingerprint(join(box.home, 'plain'), box.env);
  box.write('../plain/a', 'one');
  const first = await now();
  for (const path of ['a', 'node_modules/x']) box.write(`../plain/${path}`, 'one');
  expect(await now()).toBe(first);
  box.write('../plain/a', 'two');
  expect(await now()).not.toBe(first);
});

test('counts what is committed since a base, and lists what is not', async (context) => {
  const box = sandbox(context);
  const base = box.git('rev-parse', 'HEAD');
  commitAll(box, 'First');
  commitAll(box, 'Café two\n\nBody');
  expect([base, undefined].map((since) => commitsSinceSync(box.project, since, box.env))).toEqual([2, 3]);
  box.write('README.md', 'edited');
  box.write('src/naïve name.ts', '');
  expect(await uncommitted(join(box.project, 'src'), box.env)).toEqual([
    { status: ' M', path: 'README.md' },
    { status: '??', path: 'src/naïve name.ts' },
  ]);
});

test("overtime's files are excluded once, after the user's own patterns", async (context) => {
  const box = sandbox(context);
  const file = box.write('.git/info/exclude', 'mine');
  for (const path of ['mine', '.claude/RESUME.md', '.claude/overtime-rules.md', '.claude/notes.md'])
    box.write(path, '');
  await Promise.all([1, 2, 3].map(async () => excludeIn(await locate(box.project, box.env))));
  expect(box.git('status', '--porcelain', '-uall')).toBe('?? .claude/notes.md');
  expect(readFileSync(file, 'utf8').match(/RESUME/g)).toHaveLength(1);
});
