import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { bash, inTurn } from '../support/mock-api.ts';
import { DONE, night } from '../support/night.ts';
import { stateOf } from '../undo/rig.ts';

const ASKS = { text: 'Which database?\nOVERTIME: blocked - Postgres or SQLite?' };
const commit = (name) => bash(`echo 1 > ${name} && git add ${name} && git commit -qm ${name}`);
const TOKEN = `ghp_${'a1B2c3D4e5F6'.repeat(3)}`;

test('a task asks, is answered, and goes on in its own conversation and work tree', async (context) => {
  const world = await night(context);
  const { box, api } = world;
  box.write('.gitignore', '.env\n.claude/\n');
  box.write('.worktreeinclude', '.env\n');
  box.git('add', '.');
  box.git('commit', '-qm', 'Ignore');
  box.write('.env', 'MODE=dev\n');
  box.write('.claude/settings.local.json', JSON.stringify({ permissions: { deny: ['Bash(touch denied)'] } }));
  box.write('.claude/settings.json', JSON.stringify({ permissions: { deny: ['Bash(touch barred)', 'Edit(/kept)'] } }));
  box.write('README.md', 'Stashed');
  box.git('stash');
  box.write('draft', 'mine');
  const checkout = () => [
    box.git('status', '--porcelain'),
    box.git('stash', 'list'),
    box.git('log', '--format=%s %D', '-1', '--decorate-refs=HEAD'),
  ];
  const evening = checkout();

  const write = (file_path) => ({ tool: { name: 'Write', input: { file_path, content: 'x' } } });
  const inTree = (path) => (request) => write(`${/inside (\S+overtime-\w+)\./.exec(request.system)[1]}/${path}`);
  const steps = [
    write(join(box.project, 'stray')),
    bash(`echo x > ${box.project}/draft`),
    bash('touch denied'),
    bash('touch barred'),
    bash('git stash; git stash pop'),
    inTree('kept'),
    inTree('written'),
    bash('git add -A && git commit -qm first'),
    ASKS,
  ];
  api.answer = (request) => (typeof steps[0] === 'function' ? steps.shift()(request) : steps.shift());
  const verify = 'test -f second && test -f .env';
  const first = await box.json(['add', 'Add storage', '--at', 'now', '--budget', '3usd', '--verify', verify]);
  expect(first.notes).toContainEqual(expect.stringContaining('what git ignores: .claude/settings.json'));
  expect(await world.ended(first.id)).toMatchObject({ state: 'blocked', branch: `overtime-${first.id}` });
  expect(world.notifications()).toMatch(new RegExp(`Postgres or SQLite\\?.*overtime-ctl reply ${first.id}`, 's'));
  expect(box.git('show', '--format=', '--name-only', `overtime-${first.id}`)).toBe('written');

  api.answer = inTurn(commit('second'), DONE);
  const asked = api.requests.length;
  const second = await box.json(['reply', first.id, 'Use', 'Postgres', '--force']);
  expect(await world.ended(second.id)).toMatchObject({ state: 'done', branch: `overtime-${first.id}` });
  expect(api.requests[asked].history).toMatch(/Which database.*<task>\\nAdd storage.*<reply>\\nUse Postgres --force/);
  expect(world.record(second.id).terms).toEqual(world.record(first.id).terms);
  expect(box.git('log', '--format=%s', `main..overtime-${first.id}`)).toBe('second\nfirst');
  expect(checkout()).toEqual(evening);
  expect((await box.run('cat', ['draft'])).stdout).toBe('mine');

  await box.cli(['undo', first.id], { reject: true });
  expect([box.git('branch'), box.git('worktree', 'list').split('\n').length]).toEqual(['* main', 1]);
  expect((await box.cli(['report', second.id], { reject: true })).stdout).toMatch(/undone/i);
  expect(checkout()).toEqual(evening);
});

test('a session on a branch hears replies while it waits, runs and ends, and stores no secret of theirs', async (context) => {
  const world = await night(context);
  const { box, api, claude } = world;
  box.write('draft', 'mine');
  const evening = stateOf(box);
  const { session_id: session } = await claude.print('Build the parser');
  await box.json(['schedule', '2h', '--session', session, '--branch', 'night/parser']);
  const { id } = await box.json(['schedule', '3h', '--session', session]);
  const say = async (text) => (await box.cli(['reply', id, text], { reject: true })).stdout;
  await claude.print(`/overtime reply ${id} Don't use "regexes"`);

  let said;
  const steps = [
    async () => {
      said = await say(`Log in with ${TOKEN} and password: hunter2-Xk93-blue`);
      return commit('parser');
    },
    async () => {
      await say('One more thing');
      return { text: 'I used hunter2-Xk93-blue.\nOVERTIME: done' };
    },
    () => DONE,
  ];
  api.answer = () => steps.shift()();
  await box.cli(['start', id], { reject: true });
  expect((await world.ended(id)).state).toBe('done');
  expect(said).toContain('at its next step');
  expect(world.runs().map(({ turn }) => turn)).toEqual([
    expect.stringContaining(`<reply>\\nDon't use \\"regexes\\"`),
    expect.stringContaining(TOKEN),
    expect.stringContaining('One more thing'),
  ]);
  expect(world.runs()[1].turn).not.toContain('regexes');
  expect((await box.run('grep', ['-rlE', `${TOKEN}|hunter2`, box.state, box.env.XDG_RUNTIME_DIR])).stdout).toBe('');

  expect(box.git('log', '--format=%s', 'main..night/parser')).toBe('parser\nCheckpoint before an unattended run');
  expect((await box.cli(['reply', id, ' '])).stderr).toContain('The reply is empty');
  api.answer = () => ({ text: 'OVERTIME: blocked - Is hunter2-Xk93-blue still right?' });
  await world.ended((await box.json(['reply', id, 'Once more'])).id);
  expect(world.notifications()).toContain('Is [secret] still right?');
  await box.cli(['undo'], { reject: true });
  expect(stateOf(box)).toEqual(evening);
  expect(existsSync(join(box.project, 'parser'))).toBe(false);
});
