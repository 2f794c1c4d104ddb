import { chmodSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { takeSnapshot } from '../../src/snapshots/take.ts';
import { sandbox } from '../support/sandbox.ts';
import { readTree } from './trees.ts';

const take = (box, dir = box.project) => takeSnapshot(dir, 'limit', box.env);
const sh = (box, script) => box.run('sh', ['-ec', script], { reject: true });

test('every kind of file comes back after a script, git clean and git gc', async (context) => {
  const box = sandbox(context);
  box.write('.gitignore', '.env\ndata/\n');
  box.write('.gitattributes', '* text eol=crlf\n');
  box.write('.env', 'KEY=1\n', 0o600);
  box.write('data/app.db', Buffer.from([0, 13, 10, 255]));
  box.write('100%=600', 'a name like those of the store');
  mkdirSync(join(box.project, 'empty/inside'), { recursive: true, mode: 0o700 });
  symlinkSync('data/app.db', join(box.project, 'link'));
  await sh(
    box,
    `echo base >local.cfg; git add local.cfg; git commit -qm Config
    git init -q ../lib; git -C ../lib commit -q --allow-empty -m Lib
    git -c protocol.file.allow=always submodule -q add ../lib lib; git commit -qm Submodule
    echo work >lib/work; git -C lib add work; git -C lib commit -qm Unpushed; echo more >lib/more
    git init -q nested; echo own >nested/file; git -C nested add file; git -C nested commit -qm Unpushed
    git update-index --skip-worktree local.cfg; echo mine >local.cfg
    echo staged >README.md; git add README.md; echo unstaged >README.md
    mkdir locked; echo kept >locked/file; chmod 555 locked`,
  );
  box.defer(() => chmodSync(join(box.project, 'locked'), 0o755));
  const [files, status] = [readTree(box.project), box.git('status', '--porcelain')];
  const { name } = await take(box);

  await sh(
    box,
    `chmod 755 locked; rm -rf nested lib .git/modules; echo theirs >local.cfg; git reset -q --hard; git clean -qxffd
    git reflog expire --expire=now --all; git gc -q --prune=now`,
  );
  const { stdout } = await box.cli(['restore', name], { reject: true });
  expect(stdout).toMatch(/restored {2}\.env\n[\s\S]*restored {2}nested\/\.git\n/);
  expect(readTree(box.project)).toEqual(files);
  expect(box.git('status', '--porcelain')).toBe(status);
  expect(box.git('show', ':README.md')).toBe('staged');
  for (const inner of ['nested', 'lib']) expect(box.git('-C', inner, 'log', '-1', '--format=%s')).toBe('Unpushed');

  await sh(box, 'rm -rf .git README.md');
  expect((await box.cli(['restore', name], { reject: true })).stdout).toContain('restored  .git');
  expect(box.git('log', '--format=%s')).toBe('Submodule\nConfig\nStart');
  expect(box.git('show', ':README.md')).toBe('staged');
  box.git('fsck');
});

test.for([
  ['outside git', 'rm -rf .git'],
  ['under a repository of dotfiles in the home folder', 'rm -rf .git; git init -q ~'],
  ['that an outer repository ignores', 'rm -rf .git; git init -q .; echo app >.gitignore'],
])('a folder %s is a project by itself', async ([, script], context) => {
  const box = sandbox(context);
  await sh(box, script);
  const file = box.write('app/src/main.ts', 'work\n');
  const app = join(box.project, 'app');
  expect(await take(box, app)).toMatchObject({ files: 1, head: undefined });
  rmSync(file);
  box.write('README.md', 'Not part of it\n');
  await box.cli(['restore', 'latest'], { cwd: join(app, 'src'), reject: true });
  expect(readFileSync(file, 'utf8')).toBe('work\n');
  expect(readFileSync(join(box.project, 'README.md'), 'utf8')).toBe('Not part of it\n');
});

test('the home folder and those above it get no snapshot', async (context) => {
  const box = sandbox(context);
  box.git('init', '-q', box.home);
  for (const dir of [box.home, box.dir, '/']) expect(await take(box, dir)).toBeUndefined();
  expect(existsSync(box.state)).toBe(false);
});

test('only what a tool can rebuild is left out', async (context) => {
  const box = sandbox(context);
  const kept = [
    'build/deploy.sh',
    'lib/dist/notes.md',
    'env/prod.cfg',
    'patched/node_modules/fix.js',
    'web/package.json',
  ];
  const rebuilt = ['node_modules/a/i.js', 'web/dist/app.js', '.venv/pyvenv.cfg', 'src/__pycache__/a.pyc'];
  for (const path of [...kept, ...rebuilt]) box.write(path, 'x');
  box.write('.gitignore', 'dist\nnode_modules\nenv\n');
  box.git('add', '-f', 'patched');
  await take(box);
  const copy = join(box.dir, 'copy');
  await box.cli(['restore', 'latest', '--to', copy], { reject: true });
  expect([...kept, ...rebuilt].filter((path) => existsSync(join(copy, path)))).toEqual(kept);
  expect((await box.cli(['restore', 'latest', '--to', copy])).stderr).toContain('Name a new or empty folder');
  expect(readdirSync(copy)).not.toContain('.git');
});
