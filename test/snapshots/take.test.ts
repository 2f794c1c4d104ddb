import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  symlinkSync,
  truncateSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { takeSnapshot } from '../../src/snapshots/take.ts';
import { DAY } from '../../src/system/clock.ts';
import { sandbox } from '../support/sandbox.ts';
import { commitAll, everything, filesIn, startConflict } from './trees.ts';

const take = (box, dir = box.project) => takeSnapshot(dir, 'limit', box.env);

test('holds staged, unstaged and untracked work, and touches none of it', async (context) => {
  const box = sandbox(context);
  box.write('README.md', 'stashed\n');
  box.git('stash', '-q');
  box.write('README.md', 'staged\n');
  box.git('add', '.');
  box.write('README.md', 'edited\n');
  box.write('src/new.ts', 'new\n');
  const before = everything(box);

  const snapshot = await take(box, join(box.project, 'src'));
  expect(everything(box)).toEqual(before);
  expect(box.git('status', '--porcelain')).toBe('MM README.md\n?? src/');
  expect(snapshot).toMatchObject({
    files: 2,
    skipped: [],
    patch: `${box.project}/.claude/limit-snapshots/${snapshot.name}.patch`,
  });
  const stored = [':README.md', '^2:README.md', ':src/new.ts'].map((path) => box.git('show', snapshot.ref + path));
  expect(stored).toEqual(['edited', 'staged', 'new']);
  const status = snapshot.patch.replace('.patch', '.status.txt');
  expect(readFileSync(status, 'utf8')).toContain(`Branch: main\nHEAD: ${box.git('rev-parse', 'HEAD')}\n`);
  expect(readFileSync(status, 'utf8')).toContain('MM README.md\n?? src/new.ts\n\nUntracked:\nsrc/new.ts\n');
  expect([snapshot.patch, status].map((file) => statSync(file).mode & 0o777)).toEqual([0o600, 0o600]);
  box.git('fsck', '--strict');
});

test('the patch applies whatever the user has configured, and needs no identity', async (context) => {
  const box = sandbox(context, { env: { GIT_DIFF_OPTS: '-u0' } });
  box.write('.gitattributes', '*.txt diff=upper\n');
  box.write('a.txt', 'one\r\n\r\ntwo\r\nthree\r\n');
  box.git('-c', 'core.autocrlf=true', 'add', '.');
  box.git('commit', '-qm', 'More');
  box.write(
    '../.gitconfig',
    `[user]\nuseConfigOnly=true\n[commit]\ngpgSign=true\n[color]\nui=always\n[status]\nshowUntrackedFiles=no
     [core]\nautocrlf=true\nsafecrlf=true\n[diff]\nnoprefix=true\nexternal=false\ncontext=0\n[diff "upper"]\ntextconv=rev\n`,
  );
  box.write('a.txt', 'one\r\n\r\n2\nthree\r\n');
  box.write('image.bin', Buffer.from([0, 255, 13, 10, 1]));
  const then = filesIn(box.project);
  const { patch, name } = await take(box);

  for (const bringBack of [() => box.git('apply', patch), () => box.cli(['restore', name])]) {
    box.git('reset', '-q', '--hard');
    box.git('clean', '-fdq');
    await bringBack();
    expect(filesIn(box.project)).toEqual(then);
  }
});

test('works in the middle of a merge, which can still be finished', async (context) => {
  const box = sandbox(context);
  await startConflict(box);
  const before = everything(box);
  expect(box.git('show', `${(await take(box)).ref}:README.md`)).toMatch(/^<{7}.*ours.*theirs/s);
  expect(everything(box)).toEqual(before);
  commitAll(box);
  expect(box.git('rev-parse', 'HEAD^2')).toBe(box.git('rev-parse', 'other'));
});

test('each linked work tree has its own snapshots, which outlive garbage collection', async (context) => {
  const box = sandbox(context);
  box.git('worktree', 'add', '-q', '--detach', '../länk ed');
  const cwd = dirname(box.write('../länk ed/new.txt', 'linked\n'));
  const { ref, name } = await take(box, cwd);
  box.git('gc', '-q', '--prune=now');
  expect(box.git('show', `${ref}:new.txt`)).toBe('linked');
  expect(box.git('-C', cwd, 'status', '--porcelain')).toBe('?? new.txt');
  expect(await box.json(['restore'], { cwd })).toMatchObject([{ name, branch: null }]);
  expect(await box.json(['restore'])).toEqual([]);
});

test('works in a SHA-256 repository', async (context) => {
  const box = sandbox(context);
  rmSync(join(box.project, '.git'), { recursive: true });
  box.git('init', '-q', '--object-format=sha256');
  expect(readFileSync((await take(box)).patch, 'utf8')).toContain('+# Project');
  commitAll(box);
  box.git('rm', '-q', '--cached', 'README.md');
  expect((await take(box)).files).toBe(0);
});

test('submodules and nested repositories get snapshots of their own', async (context) => {
  const box = sandbox(context);
  box.git('clone', '-q', '.', '../library');
  box.git('-c', 'protocol.file.allow=always', 'submodule', '-q', 'add', '../library', 'module');
  commitAll(box);
  box.git('init', '-q', 'nested');
  const files = ['module', 'nested', '.'].map((folder) => box.write(`${folder}/new.txt`, folder));
  const { skipped, name } = await take(box);
  expect(skipped).toEqual(['module', 'nested']);
  for (const file of files) rmSync(file);
  await box.json(['restore', name]);
  for (const file of files.slice(0, 2)) await box.json(['restore', 'latest'], { cwd: dirname(file) });
  expect(files.map((file) => readFileSync(file, 'utf8'))).toEqual(['module', 'nested', '.']);
});

test('a huge file is listed, not stored', async (context) => {
  const box = sandbox(context);
  truncateSync(box.write('dump.sql', ''), 3e9);
  const snapshot = await take(box);
  expect(snapshot).toMatchObject({ files: 0, skipped: ['dump.sql'] });
  expect(readFileSync(snapshot.patch.replace('.patch', '.status.txt'), 'utf8')).toContain('dump.sql (too large)');
});

for (const link of ['.claude', '.claude/limit-snapshots']) {
  test(`nothing is written through a ${link} that is a link`, async (context) => {
    const box = sandbox(context);
    const outside = join(box.dir, 'outside');
    for (const folder of [outside, dirname(join(box.project, link))]) mkdirSync(folder, { recursive: true });
    symlinkSync(outside, join(box.project, link));
    commitAll(box);
    box.write('new.txt', 'new\n');
    expect(readFileSync((await take(box)).patch, 'utf8')).toContain('+new');
    expect(readdirSync(outside)).toEqual([]);
  });
}

test('a burst makes one snapshot, even while git is locked; staging makes another', async (context) => {
  const box = sandbox(context);
  box.write('new.txt', 'new\n');
  const lock = box.write('.git/index.lock', '');
  const [first, ...rest] = await Promise.all(Array.from({ length: 8 }, () => take(box)));
  expect(rest).toEqual(Array(7).fill(first));
  rmSync(lock);
  box.git('clean', '-fdxq', '.claude');
  expect((await take(box)).name).toBe(first.name);
  expect(existsSync(first.patch)).toBe(true);
  box.git('add', '.');
  expect((await take(box)).name).not.toBe(first.name);
});

test('snapshots never hold earlier patches, even if .gitignore asks for .claude', async (context) => {
  const box = sandbox(context);
  box.write('.gitignore', '!.claude/**\n');
  expect((await take(box)).name).toBe((await take(box)).name);
});

test('old snapshots go, but never the newest ten; so do those of a removed work tree', async (context) => {
  const box = sandbox(context);
  vi.useFakeTimers({ toFake: ['Date'], now: Date.now() - 30 * DAY });
  box.defer(() => vi.useRealTimers());
  box.git('worktree', 'add', '-q', '../linked');
  await take(box, join(box.home, 'linked'));
  box.git('worktree', 'remove', '../linked');
  const taken = [];
  for (let number = 0; number < 12; number++) {
    if (number === 11) vi.useRealTimers();
    box.write('new.txt', `${number}`);
    taken.push(await take(box));
  }
  const kept = taken.slice(2).map(({ ref }) => ref);
  expect(box.git('for-each-ref', '--format=%(refname)', 'refs/overtime').split('\n')).toEqual(kept.sort());
  expect(readdirSync(dirname(taken[0].patch))).toHaveLength(20);
});

test('a git folder that has two spellings is not taken for a linked work tree', async (context) => {
  const box = sandbox(context);
  mkdirSync(join(box.home, 'store'));
  renameSync(join(box.project, '.git'), join(box.home, 'store/.git'));
  symlinkSync('../store/.git', join(box.project, '.git'));
  box.write('README.md', 'edited\n');
  const { name } = await take(box);
  expect(box.git('show', `refs/overtime/snapshots/${name}:README.md`)).toBe('edited');
});
