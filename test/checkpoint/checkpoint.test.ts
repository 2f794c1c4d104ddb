import { existsSync, readFileSync, rmSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { checkpoint } from '../../src/checkpoint/checkpoint.ts';
import { looksSecret } from '../../src/secrets/files.ts';
import { commitAll, everything, startConflict } from '../snapshots/trees.ts';
import { sandbox } from '../support/sandbox.ts';

const run = (box, timeLimit) => checkpoint(box.project, 'Checkpoint', box.env, timeLimit);
const hook = (box, name, script) => box.write(`.git/hooks/${name}`, `#!/bin/sh\n${script}\n`, 0o755);

function dirty(context) {
  const box = sandbox(context);
  box.write('README.md', 'staged\n');
  box.git('add', '.');
  box.write('README.md', 'edited\n');
  box.write('new.txt', 'new\n');
  return box;
}

test('commits the work through the hooks, leaving out secrets, bulk and other repositories', async (context) => {
  const box = dirty(context);
  box.write('.env', 'A=1');
  box.write('.claude/RESUME.md', 'notes');
  truncateSync(box.write('dump.sql', ''), 1e9);
  box.git('init', '-q', 'nested');
  hook(box, 'pre-commit', 'echo formatted > new.txt; git add new.txt');
  const result = await run(box);
  expect(result).toEqual({
    outcome: 'committed',
    sha: box.git('rev-parse', 'HEAD'),
    leftOut: ['.env', 'dump.sql', 'nested'],
  });
  expect(box.git('show', '--name-only', '--format=%s')).toBe('Checkpoint\n\nREADME.md\nnew.txt');
  expect(box.git('show', 'HEAD:new.txt')).toBe('formatted');
  expect(box.git('status', '--porcelain')).toBe('?? .env\n?? dump.sql\n?? nested/');
  expect(await run(box)).toEqual({ outcome: 'clean' });
});

test('leaves out secrets in tracked and staged files, and data that comes in many files', async (context) => {
  const box = sandbox(context);
  const key = (tail) => `key: ghp_${'aB3dE6gH9'.repeat(4).slice(0, 35)}${tail}\n`;
  box.write('config.yml', 'key: none\n');
  box.write('fixture.yml', key('1'));
  box.write('.env', 'A=1\n');
  commitAll(box);
  box.write('config.yml', key('2'));
  box.write('fixture.yml', `${key('1')}more: true\n`);
  box.write('staged.txt', 'postgres://app:h7Kq2vXw9@db.acme.io/shop\n');
  box.git('add', 'staged.txt', 'config.yml');
  box.git('rm', '-q', '--cached', '.env');
  const data = ['data/a.csv', 'data/b.csv', 'data/c.csv'];
  for (const path of data) truncateSync(box.write(path, ''), 8e6);
  box.write('data/load.py', 'pass\n');
  expect((await run(box)).leftOut).toEqual(['.env', 'config.yml', ...data, 'staged.txt']);
  expect(box.git('show', '--name-status', '--format=')).toBe('D\t.env\nA\tdata/load.py\nM\tfixture.yml');
  expect(box.git('diff', '--cached')).toBe('');

  box.git('add', 'config.yml');
  expect(await run(box)).toEqual({ outcome: 'clean' });
  expect(box.git('diff', '--cached')).toBe('');
  expect(readFileSync(join(box.project, 'config.yml'), 'utf8')).toBe(key('2'));
});

test('does not conclude a cherry-pick whose ref is not a file, as in a reftable repository', async (context) => {
  const box = sandbox(context);
  rmSync(join(box.project, '.git'), { recursive: true });
  const reftable = !(await box.run('git', ['init', '-b', 'main', '--ref-format=reftable'])).failed;
  if (!reftable) box.git('init', '-q');
  commitAll(box);
  await startConflict(box, 'cherry-pick');
  box.git('add', '.');
  const mark = join(box.project, '.git/CHERRY_PICK_HEAD');
  // Before git 2.45, packed-refs is the one other place where a ref can lie.
  if (!reftable) {
    box.write('.git/packed-refs', `${readFileSync(mark, 'utf8').trim()} CHERRY_PICK_HEAD\n`);
    rmSync(mark);
  }
  expect(existsSync(mark)).toBe(false);
  expect((await run(box)).reason).toMatch(/^A cherry-pick/);
});

test("a refused commit takes back the hook's edits, but not what a server wrote meanwhile", async (context) => {
  const box = dirty(context);
  box.write('.gitignore', 'data\n');
  const orders = box.write('data/orders', 'one\n');
  hook(box, 'pre-commit', 'echo formatted > new.txt; echo two >> data/orders; exit 1');
  expect((await run(box)).outcome).toBe('failed');
  expect(readFileSync(join(box.project, 'new.txt'), 'utf8')).toBe('new\n');
  expect(readFileSync(orders, 'utf8')).toBe('one\ntwo\n');
});

test('makes the first commit of a repository', async (context) => {
  const box = sandbox(context);
  rmSync(join(box.project, '.git'), { recursive: true });
  box.git('init', '-q');
  expect((await run(box)).outcome).toBe('committed');
  expect(box.git('status', '--porcelain')).toBe('');
});

test('keeps a split, sparse index whole', async (context) => {
  const box = sandbox(context);
  box.write('far/file', 'x');
  await run(box);
  box.git('sparse-checkout', 'set', 'near');
  box.git('update-index', '--split-index');
  box.write('near/file', 'x');
  await run(box);
  expect(box.git('ls-files', '-t')).toBe('H README.md\nS far/file\nH near/file');
  expect(box.git('status', '--porcelain')).toBe('');
});

const troubles = {
  'a hook that refuses': [(box) => hook(box, 'commit-msg', 'echo "no ticket" >&2; exit 1'), /no ticket$/],
  'a hook that reformats, then refuses': [
    (box) => hook(box, 'pre-commit', 'echo x > README.md; rm new.txt; touch junk; git add -A; exit 1'),
    /moved to snapshot \d/,
  ],
  'signing that fails': [(box) => box.write('.git/config', '[commit]\ngpgSign=true\n[gpg]\nprogram=false\n'), /sign/],
  'no identity': [(box) => box.write('../.gitconfig', '[user]\nuseConfigOnly=true\n'), /who you are/],
  'a merge': [(box) => box.git('stash', '-qu') || startConflict(box), /^A merge is in progress/],
  'a rebase': [(box) => box.git('stash', '-qu') || startConflict(box, 'rebase'), /^A rebase/],
  'a cherry-pick': [(box) => box.git('stash', '-qu') || startConflict(box, 'cherry-pick'), /^A cherry-pick/],
  'a bisect': [(box) => box.git('bisect', 'start'), /^A bisect/],
};
for (const [trouble, [arrange, reason]] of Object.entries(troubles)) {
  test(`with ${trouble}, it fails and everything is as it was`, async (context) => {
    const box = dirty(context);
    await arrange(box);
    const before = everything(box);
    expect(await run(box)).toEqual({ outcome: 'failed', reason: expect.stringMatching(reason) });
    expect(everything(box)).toEqual(before);
  });
}

test("another git command's lock is respected", async (context) => {
  const box = dirty(context);
  const lock = box.write('.git/index.lock', '');
  expect((await run(box, 50)).reason).toContain(lock);
  expect(existsSync(lock)).toBe(true);
});

test('a hook that hangs is ended, and leaves no lock', async (context) => {
  const box = dirty(context);
  hook(box, 'pre-commit', 'echo $$ > ../pid; exec sleep 600');
  const before = everything(box);
  expect((await run(box, 2000)).reason).toMatch(/did not finish in 2s/);
  expect(everything(box)).toEqual(before);
  expect(() => process.kill(Number(readFileSync(join(box.home, 'pid'), 'utf8')), 0)).toThrow('ESRCH');
  box.git('commit', '-qnam', 'By hand');
});

test('a process that a hook leaves running does not hold the checkpoint up', async (context) => {
  const box = dirty(context);
  hook(box, 'post-commit', 'sleep 600 & echo $! > ../pid');
  expect((await run(box)).outcome).toBe('committed');
  process.kill(Number(readFileSync(join(box.home, 'pid'), 'utf8')));
});

test('secrets are told by name or by content, and source code about them is not one', () => {
  const secret = [
    '.env',
    'api/.env.local',
    'prod.env',
    'tls/server.key',
    'id_ed25519',
    'gcp-credentials.json',
    '.aws/config',
  ];
  const plain = [
    '.env.example',
    'id_ed25519.pub',
    'src/secrets.ts',
    'src/env.ts',
    'tokens.json',
    'docs/credentials.md',
    '.npmrc',
  ];
  expect([...secret, ...plain].filter((path) => looksSecret(path, Buffer.from('text')))).toEqual(secret);
  const leaks = [
    `key = "sk-ant-${'a'.repeat(60)}"`,
    `${'-'.repeat(5)}BEGIN RSA PRIVATE KEY-----\nMIIEowIBAAKC`,
    '//host/:_authToken=abc',
  ];
  const mentions = ['Keys start with sk-ant-.', '//host/:_authToken=${TOKEN}', 'AKIAIOSFODNN7EXAMPLE'];
  expect([...leaks, ...mentions].filter((text) => looksSecret('notes.md', Buffer.from(text)))).toEqual(leaks);
});
