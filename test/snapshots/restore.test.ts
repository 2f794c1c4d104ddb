import { readdirSync, readFileSync, rmSync, statSync, symlinkSync, truncateSync } from 'node:fs';
import { dirname } from 'node:path';
import { expect, test } from 'vitest';
import { takeSnapshot } from '../../src/snapshots/take.ts';
import { sandbox } from '../support/sandbox.ts';
import { commitAll, everything, filesIn, startConflict } from './trees.ts';

const take = (box) => takeSnapshot(box.project, 'limit', box.env);
const restore = (box, ...args) => box.cli(['restore', ...args]);
const undoIn = ({ stdout }) => /Undo with: overtime-ctl restore (\S+)/.exec(stdout)[1];

test('brings work back after a hard reset and a clean, and says how to undo that', async (context) => {
  const box = sandbox(context);
  box.write('README.md', 'edited\n');
  box.git('add', '.');
  const secret = box.write('config/.env', 'A=1', 0o600);
  const then = filesIn(box.project);
  const { name } = await take(box);
  box.git('reset', '-q', '--hard');
  box.git('clean', '-fdxq');
  box.write('later/file.txt', 'later');
  const now = filesIn(box.project);

  expect((await restore(box)).stdout).toMatch(new RegExp(`${name} .* main \\w{7} +2 files +limit`));
  const result = await restore(box, 'latest');
  expect(result.stdout).toContain(
    '  restored  config/.env\n  removed   later/file.txt\nWhat was staged is staged again.',
  );
  expect(filesIn(box.project)).toEqual(then);
  expect(readdirSync(box.project)).not.toContain('later');
  expect(statSync(secret).mode & 0o777).toBe(0o600);
  expect(box.git('status', '--porcelain')).toBe('M  README.md\n?? config/');
  expect((await restore(box, name)).stdout).toBe(`The files already match ${name}.`);
  await restore(box, undoIn(result));
  expect(filesIn(box.project)).toEqual(now);
});

test.for(['git stash -q; git clean -fdq; git stash drop -q', 'git reset -q HEAD; git checkout -q .; git clean -fdq'])(
  'brings back what `%s` destroyed',
  async (harm, context) => {
    const box = sandbox(context);
    box.write('README.md', 'edited\n');
    box.git('add', '.');
    box.write('notes/untracked.txt', 'never added');
    const then = filesIn(box.project);
    await take(box);
    await box.run('sh', ['-c', harm], { reject: true });
    expect(box.git('status', '--porcelain')).toBe('');
    await restore(box, 'latest');
    expect(filesIn(box.project)).toEqual(then);
  },
);

test('after new commits the files come back, through their filters, and history stays', async (context) => {
  const box = sandbox(context);
  box.git('config', 'filter.rot.clean', 'tr a-z n-za-m');
  box.git('config', 'filter.rot.smudge', 'tr a-z n-za-m');
  box.write('.gitattributes', '*.txt filter=rot\n');
  for (const file of ['clean.txt', 'dirty.txt']) box.write(file, 'committed\n');
  commitAll(box);
  box.write('dirty.txt', 'edited\n');
  const then = filesIn(box.project);
  const patch = `.claude/limit-snapshots/${(await take(box)).name}.patch`;
  for (const file of ['clean.txt', 'dirty.txt']) box.write(file, 'night\n');
  commitAll(box);
  const now = everything(box);
  expect((await restore(box, patch)).stdout).toContain('HEAD has moved');
  expect(everything(box)).toEqual({ ...now, files: then });
});

test('files that git no longer watches are saved before they are replaced', async (context) => {
  const box = sandbox(context);
  for (const file of ['notes.txt', 'README.md']) box.write(file, 'old');
  await take(box);
  box.git('checkout', '-q', '.');
  box.git('update-index', '--assume-unchanged', 'README.md');
  box.write('.gitignore', 'notes.txt\n');
  for (const file of ['notes.txt', 'README.md']) box.write(file, 'precious');
  const now = filesIn(box.project);
  const result = await restore(box, 'latest');
  expect(filesIn(box.project)).toEqual({ 'notes.txt': 'file old', 'README.md': 'file old' });
  await restore(box, undoIn(result));
  expect(filesIn(box.project)).toEqual(now);
});

test('what the snapshot skipped is left alone', async (context) => {
  const box = sandbox(context);
  box.write('.gitignore', 'data/\n');
  box.write('data/rows.csv', 'rows');
  truncateSync(box.write('dump.sql', ''), 1e9);
  await take(box);
  box.write('.gitignore', '');
  box.write('dump.sql', 'small');
  expect((await restore(box, 'latest')).stdout).toContain('left alone:\n  dump.sql');
  expect(filesIn(box.project)).toMatchObject({ 'data/rows.csv': 'file rows', 'dump.sql': 'file small' });
});

const obstacles = {
  'a huge file': (box) => truncateSync(box.write('out/file', ''), 1e9),
  'a folder with a huge file': (box) => truncateSync(box.write('out/file/dump', ''), 1e9),
};
for (const [obstacle, arrange] of Object.entries(obstacles)) {
  test(`with ${obstacle} in the way, nothing is restored`, async (context) => {
    const box = sandbox(context);
    box.write('.gitignore', '*.log\n');
    const file = box.write('out/file', 'old');
    await take(box);
    rmSync(dirname(file), { recursive: true });
    const readme = box.write('README.md', 'newer');
    arrange(box);
    expect(await restore(box, 'latest')).toMatchObject({
      exitCode: 1,
      stderr: expect.stringMatching(/in the way.*\n {2}out/),
    });
    expect(readFileSync(readme, 'utf8')).toBe('newer');
  });
}

test('a link that has taken the place of a folder is not followed', async (context) => {
  const box = sandbox(context);
  const file = box.write('out/file', 'old');
  await take(box);
  const outside = box.write('../elsewhere/file', 'precious');
  rmSync(dirname(file), { recursive: true });
  symlinkSync(dirname(outside), dirname(file));
  await restore(box, 'latest');
  expect([file, outside].map((path) => readFileSync(path, 'utf8'))).toEqual(['old', 'precious']);
});

test('a merge in progress keeps its index', async (context) => {
  const box = sandbox(context);
  await startConflict(box);
  box.write('README.md', 'half resolved\n');
  const then = everything(box);
  await take(box);
  box.write('README.md', 'botched\n');
  await restore(box, 'latest');
  expect(everything(box)).toEqual(then);
});

test('a name that fits no snapshot, or several, changes nothing', async (context) => {
  const box = sandbox(context);
  expect((await restore(box)).stdout).toContain('no snapshots');
  expect((await box.cli(['restore'], { cwd: box.home })).stdout).toContain('no snapshots');
  const { name } = await take(box);
  box.write('new.txt', 'new');
  expect((await box.json(['restore', '2'])).restored.name).toBe(name);
  expect(await restore(box, '2')).toMatchObject({ exitCode: 2, stderr: expect.stringContaining('fits 2 snapshots') });
  for (const typed of ['x', '']) expect((await restore(box, typed)).stderr).toContain('No snapshot is named');
});
