import { randomBytes } from 'node:crypto';
import {
  chmodSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  symlinkSync,
  truncateSync,
  utimesSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { itemsIn } from '../../src/snapshots/differences.ts';
import { pruneStores } from '../../src/snapshots/prune.ts';
import { readBlob } from '../../src/snapshots/store/objects.ts';
import { listSnapshots, storeDir, storeOf } from '../../src/snapshots/store.ts';
import { surveySnapshot, takeSnapshot } from '../../src/snapshots/take.ts';
import { DAY } from '../../src/system/clock.ts';
import { sandbox } from '../support/sandbox.ts';
import { commitAll, everything, filesIn, startConflict } from './trees.ts';

const take = (box, dir = box.project) => takeSnapshot(dir, 'limit', box.env);
const projectOf = (box, top = box.project) => ({ top, env: box.env });
const patchOf = (box, { name }, kind = 'patch') => join(box.project, `.claude/limit-snapshots/${name}.${kind}`);
const stored = async (box, snapshot, path, top = box.project) => {
  const [found] = await itemsIn(projectOf(box, top), snapshot, [path]);
  return found && `${await readBlob(storeOf(projectOf(box, top)), found.to.oid)}`;
};
const storeSize = (box) => {
  const packs = join(storeDir(projectOf(box)), 'objects/pack');
  return readdirSync(packs).reduce((sum, name) => sum + statSync(join(packs, name)).size, 0);
};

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
  expect(snapshot).toMatchObject({ files: 2, skipped: [] });
  expect(await stored(box, snapshot, 'README.md')).toBe('edited\n');
  expect(await stored(box, snapshot, 'src/new.ts')).toBe('new\n');
  const status = patchOf(box, snapshot, 'status.txt');
  expect(readFileSync(status, 'utf8')).toContain(`Branch: main\nHEAD: ${box.git('rev-parse', 'HEAD')}\n`);
  expect(readFileSync(status, 'utf8')).toContain('MM README.md\n?? src/new.ts\n\nUntracked:\nsrc/new.ts\n');
  expect([patchOf(box, snapshot), status].map((file) => statSync(file).mode & 0o777)).toEqual([0o600, 0o600]);
  box.git('fsck', '--strict');
});

test('the patch applies whatever the user has configured, and needs no identity', async (context) => {
  const box = sandbox(context, { env: { GIT_DIFF_OPTS: '-u0' } });
  box.write('.gitattributes', '*.txt diff=upper\n');
  box.write('image.bin', Buffer.from([0]));
  box.write('a.txt', 'one\r\n\r\ntwo\r\nthree\r\n');
  box.git('-c', 'core.autocrlf=true', 'add', '.');
  box.git('commit', '-qm', 'More');
  box.write(
    '../.gitconfig',
    `[user]\nuseConfigOnly=true\n[commit]\ngpgSign=true\n[color]\nui=always\n[status]\nshowUntrackedFiles=no
     [core]\nautocrlf=true\nsafecrlf=true\n[diff]\nnoprefix=true\nexternal=false\ncontext=0\n[diff "upper"]\ntextconv=rev\n`,
  );
  box.write('a.txt', 'one\r\n\r\n2\r\nthree\r\n');
  box.write('image.bin', Buffer.from([0, 255, 13, 10, 1]));
  const then = filesIn(box.project);
  const { name } = await take(box);

  for (const bringBack of [() => box.git('apply', patchOf(box, { name })), () => box.cli(['restore', name])]) {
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
  expect(await stored(box, await take(box), 'README.md')).toMatch(/^<{7}.*ours.*theirs/s);
  expect(everything(box)).toEqual(before);
  commitAll(box);
  expect(box.git('rev-parse', 'HEAD^2')).toBe(box.git('rev-parse', 'other'));
});

test('each linked work tree has its own snapshots, which outlive garbage collection', async (context) => {
  const box = sandbox(context);
  box.git('worktree', 'add', '-q', '--detach', '../länk ed');
  const cwd = dirname(box.write('../länk ed/new.txt', 'linked\n'));
  const snapshot = await take(box, cwd);
  box.git('gc', '-q', '--prune=now');
  expect(await stored(box, snapshot, 'new.txt', cwd)).toBe('linked\n');
  expect(box.git('-C', cwd, 'status', '--porcelain')).toBe('?? new.txt');
  expect(await box.json(['restore'], { cwd })).toMatchObject([{ name: snapshot.name, branch: null }]);
  expect(await box.json(['restore'])).toEqual([]);
});

test('works in a SHA-256 repository', async (context) => {
  const box = sandbox(context);
  rmSync(join(box.project, '.git'), { recursive: true });
  box.git('init', '-q', '--object-format=sha256');
  box.git('add', '.');
  expect(readFileSync(patchOf(box, await take(box)), 'utf8')).toContain('+# Project');
  box.git('rm', '-qf', 'README.md');
  box.git('gc', '-q', '--prune=now');
  await box.json(['restore', 'latest']);
  expect(box.git('show', ':README.md')).toBe('# Project');
});

test('no secret reaches the patch, a ref, a bundle or a package', async (context) => {
  const box = sandbox(context);
  const token = `ghp_${randomBytes(18).toString('hex')}`;
  box.write('package.json', '{ "name": "app", "version": "1.0.0" }');
  box.write('.npmignore', '.env\nconfig.yml\n');
  box.write('config.yml', 'token:\n');
  commitAll(box);
  for (const file of ['.env', 'config.yml']) box.write(file, `token: ${token}\n`);
  box.write('README.md', 'edited\n');
  const snapshot = await take(box);

  expect(await stored(box, snapshot, 'config.yml')).toContain(token);
  expect(readFileSync(patchOf(box, snapshot), 'utf8').match(/^diff .*/gm)).toEqual([
    'diff --git a/README.md b/README.md',
  ]);
  expect(readFileSync(patchOf(box, snapshot, 'status.txt'), 'utf8')).toContain('not in the patch:\nconfig.yml\n');
  expect(box.git('for-each-ref', '--format=%(refname)')).toBe('refs/heads/main');
  expect(box.git('cat-file', '--batch-all-objects', '--batch')).not.toContain(token);
  const env = { PATH: `${dirname(process.execPath)}:${box.env.PATH}` };
  const { stdout } = await box.run('npm', ['pack', '--dry-run', '--json', '--offline'], { env, reject: true });
  expect(JSON.parse(stdout)[0].files.map(({ path }) => path)).toEqual(['README.md', 'package.json']);
  expect(statSync(storeDir(projectOf(box))).mode & 0o777).toBe(0o700);
});

test('in a large tree every change is noticed, and unchanged data is stored once', async (context) => {
  const box = sandbox(context);
  for (let number = 0; number < 1100; number++) box.write(`src/${number % 10}/${number}`, 'same');
  box.git('init', '-q', 'src/3');
  box.write('data.bin', randomBytes(2e6));
  // Only files that have been still for a while are left to the index.
  vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + 10_000 });
  box.defer(() => vi.useRealTimers());
  const { ctimeMs } = statSync(join(box.project, 'data.bin'));
  const first = await take(box);
  expect(existsSync(join(storeDir(projectOf(box)), 'index'))).toBe(true);
  expect(await take(box)).toEqual(first);
  const size = storeSize(box);
  await expect.poll(() => statSync(box.write('../clock', 'x')).ctimeMs - ctimeMs).toBeGreaterThan(1000);

  const { atime, mtime } = statSync(join(box.project, 'src/1/1'));
  utimesSync(box.write('src/1/1', 'SAME'), atime, mtime);
  chmodSync(join(box.project, 'src/2/2'), 0o600);
  box.write('src/3/3', 'nested');
  rmSync(join(box.project, 'src/4/4'));
  rmSync(join(box.project, 'src/5/5'));
  box.write('src/5/5/below', 'new');
  await take(box);
  expect(storeSize(box) - size).toBeLessThan(50_000);
  expect(await box.json(['restore', first.name])).toMatchObject({
    written: ['src/1/1', 'src/2/2', 'src/3/3', 'src/4/4', 'src/5/5'],
    removed: ['src/5/5/below'],
  });
});

test('a huge file is listed, not stored', async (context) => {
  const box = sandbox(context);
  truncateSync(box.write('dump.sql', ''), 3e9);
  expect(await surveySnapshot(box.project, box.env)).toEqual({ unsaved: [join(box.project, 'dump.sql')] });
  expect(existsSync(box.state)).toBe(false);
  const snapshot = await take(box);
  expect(snapshot.skipped).toEqual(['dump.sql']);
  expect(readFileSync(patchOf(box, snapshot, 'status.txt'), 'utf8')).toContain('Not stored:\ndump.sql');
  box.write('dump.sql', 'small');
  expect(await stored(box, await take(box), 'dump.sql')).toBe('small');
});

for (const link of ['.claude', '.claude/limit-snapshots']) {
  test(`nothing is written through a ${link} that is a link`, async (context) => {
    const box = sandbox(context);
    const outside = join(box.dir, 'outside');
    for (const folder of [outside, dirname(join(box.project, link))]) mkdirSync(folder, { recursive: true });
    symlinkSync(outside, join(box.project, link));
    commitAll(box);
    box.write('new.txt', 'new\n');
    expect(await stored(box, await take(box), 'new.txt')).toBe('new\n');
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
  expect(existsSync(patchOf(box, first))).toBe(true);
  box.git('add', '.');
  expect((await take(box)).name).not.toBe(first.name);
});

test('snapshots never hold earlier patches, even if .gitignore asks for .claude', async (context) => {
  const box = sandbox(context);
  box.write('.gitignore', '!.claude/**\n');
  expect((await take(box)).name).toBe((await take(box)).name);
});

test('old snapshots go, but not the newest ten or those of a job; over the cap, those of ended jobs go last', async (context) => {
  const box = sandbox(context);
  const taken = [];
  for (let number = 0; number < 13; number++) {
    box.write('new.bin', randomBytes(100_000));
    taken.push((await take(box)).name);
  }
  const record = (snapshot) => JSON.stringify({ tree: { top: box.project }, run: { snapshot } });
  box.write(join(box.state, 'jobs/live/job.json'), record(taken[0]));
  box.write(join(box.state, 'jobs/ended/job.json'), record(taken[1]));
  box.write(join(box.state, 'jobs/ended/final'), 'done');
  const after = async (days, cap) => {
    await pruneStores(Date.now() + days * DAY, box.env, cap);
    return listSnapshots(projectOf(box)).map(({ name }) => taken.indexOf(name));
  };
  expect(await after(0)).toHaveLength(13);
  expect(await after(15)).toEqual([12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 1, 0]);
  expect(existsSync(patchOf(box, { name: taken[2] }))).toBe(false);
  expect(await after(0, 380_000)).toEqual([12, 1, 0]);
  expect(storeSize(box)).toBeLessThan(380_000);
  expect(await after(0, 1)).toEqual([12, 0]);
  rmSync(join(box.state, 'jobs'), { recursive: true });
  expect(await after(91)).toEqual([]);
  expect(existsSync(storeDir(projectOf(box)))).toBe(false);
});
