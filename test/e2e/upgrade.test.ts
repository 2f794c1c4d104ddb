import { existsSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'vitest';
import { needConfiner } from '../confine/rig.ts';
import { bash, inTurn } from '../support/mock-api.ts';
import { DONE, night } from '../support/night.ts';
import { ROOT, sandbox } from '../support/sandbox.ts';

// A home folder as release 0.1.1 left it, less its process ids and Claude Code's files: a project with a linked work
// tree and a nested repository, their snapshots, a job that has ended and one that waits. It is never edited.
const FROZEN = { archive: join(ROOT, 'test/fixtures/format-1/home.tar.gz'), dir: '/tmp/ot-2b29dm', at: 1798911452000 };
const [ENDED, WAITING, SESSION] = ['nb4g7r', 'mkwand', '22b806e3-af64-47c5-b746-87fe10c41298'];
const [BEFORE_RUN, LATER, LINKED] = ['20270102-173729', '20270102-173732', '20270102-173728'];

/** Unpacks it as if it had been written here, a moment ago. */
async function thaw(box) {
  rmSync(box.project, { recursive: true });
  await box.run('tar', ['-xzpf', FROZEN.archive], { cwd: box.home, reject: true });
  const records = ['jobs', 'sessions', 'unread'].flatMap((folder) =>
    readdirSync(join(box.state, folder), { recursive: true }).map((name) => join(box.state, folder, name)),
  );
  const links = ['linked/.git', 'project/.git/worktrees/linked/gitdir'].map((path) => join(box.home, path));
  const shift = Math.ceil((Date.now() - FROZEN.at) / 1000) + 1;
  for (const file of [...records, ...links].filter((path) => statSync(path).isFile())) {
    const text = readFileSync(file, 'utf8')
      .replace(/\b(1798\d{6})(\d{3})?\b/g, (_, seconds, ms = '') => `${Number(seconds) + shift}${ms}`)
      .replaceAll(FROZEN.dir, box.dir)
      .replaceAll(FROZEN.dir.replaceAll('/', '-'), box.dir.replaceAll('/', '-'))
      .replace('http://127.0.0.1:43847', box.env.ANTHROPIC_BASE_URL ?? '')
      .replace('node=/usr/bin/node', `node=${process.execPath}`)
      .replaceAll('/usr/lib/overtime', ROOT);
    writeFileSync(file, text);
  }
}

const oldRefs = (box) => ['.', 'nested'].map((repo) => box.git('-C', repo, 'for-each-ref', 'refs/overtime')).join('');

test('after an upgrade, old snapshots leave the repository whole and old jobs run and report', async (context) => {
  const { expect } = context;
  needConfiner(context);
  const world = await night(context, { systemd: false, config: { scheduler: 'portable' } });
  const { box } = world;
  await world.claude.print('Write the printer', ['--session-id', SESSION]);
  await thaw(box);
  rmSync(join(box.state, 'snapshots-moved'), { force: true });
  expect(oldRefs(box)).toContain(`refs/overtime/worktrees/linked/${LINKED}`);

  // From elsewhere: the jobs say where the repository is.
  expect(await box.json(['list', '--all'], { cwd: '/' })).toHaveLength(2);
  expect(oldRefs(box)).toBe('');
  for (const folder of ['project', 'project/nested', 'linked'])
    expect(readdirSync(join(box.home, folder, '.claude/limit-snapshots'))).toEqual([]);
  expect((await box.json(['restore'])).map(({ name }) => name)).toEqual([LATER, BEFORE_RUN]);
  expect(world.record(ENDED).run.snapshot).toBe(BEFORE_RUN);
  expect((await box.cli(['report', ENDED])).stdout).toMatch(/Build the parser[\s\S]*All finished/);

  // The old record says nothing of confinement, so the default holds.
  world.api.answer = inTurn(bash('echo >made; git add made; git commit -qm Made made; echo >~/stray'), DONE);
  await box.cli(['start', WAITING], { reject: true });
  expect(await world.ended(WAITING), JSON.stringify(world.record(WAITING).phase)).toMatchObject({ state: 'done' });
  expect([join(box.project, 'made'), join(box.home, 'stray')].map(existsSync)).toEqual([true, false]);
  expect((await box.cli(['report', WAITING])).stdout).toContain('By the confinement');

  const harm = `git reset -q --hard $(git log --format=%H --grep=Setup); git reflog expire --expire=now --all
    git gc -q --prune=now; rm -f .env run.bat nested/file ../linked/draft.txt; echo since >new.log`;
  await box.run('sh', ['-ec', harm], { reject: true });
  await box.cli(['restore', BEFORE_RUN], { reject: true });
  await box.cli(['restore', BEFORE_RUN], { cwd: join(box.project, 'nested'), reject: true });
  await box.cli(['restore', LINKED], { cwd: join(box.home, 'linked'), reject: true });
  const read = (path) => readFileSync(join(box.project, path), 'utf8');
  expect(['.env', 'README.md', 'run.bat', 'nested/file', '../linked/draft.txt', 'new.log'].map(read)).toEqual([
    ...['TOKEN=frozen-value\n', 'unstaged\n', 'echo\r\n', 'two\n', 'linked\n', 'since\n'],
  ]);
  expect(statSync(join(box.project, '.env')).mode & 0o777).toBe(0o600);
  expect(box.git('show', ':README.md')).toBe('staged');
});

test('uninstalling takes old snapshots out of the repository, and says where they are', async (context) => {
  const box = sandbox(context);
  await thaw(box);
  rmSync(join(box.state, 'jobs'), { recursive: true });
  const { stdout } = await box.cli(['uninstall'], { cwd: '/' });
  context.expect(stdout).toContain(`Snapshots stay in ${box.state}/snapshots`);
  context.expect(oldRefs(box)).toBe('');
  context.expect(existsSync(join(box.project, `.claude/limit-snapshots/${LATER}.patch`))).toBe(false);
});
