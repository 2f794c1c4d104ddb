import { spawn } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { bash, inTurn } from '../support/mock-api.ts';
import { DONE, night } from '../support/night.ts';
import { stateOf } from '../undo/rig.ts';

const MONOREPO = `
mkdir -p apps/web/dist apps/api ../shared; echo {} > apps/web/package.json; echo api > apps/api/index.js
printf '.env\\n*.db\\n*.log\\ndist\\n' > .gitignore; git add .; git commit -qm Apps
git remote add origin ../mine; printf '#!/bin/sh\\ntrue\\n' > .git/hooks/pre-commit; chmod +x .git/hooks/pre-commit
echo tokens > ../shared/tokens.css; echo draft >> apps/api/index.js
cd apps/web; echo PORT=1 | tee .env > dist/.env; echo rows > app.db; echo PORT= > .env.example`;

test('a careless night in one package of a monorepo, beside a dev server, is shown and undone', async (context) => {
  const world = await night(context);
  const { box, claude, api } = world;
  await box.run('sh', ['-ec', MONOREPO], { reject: true });
  const [cwd, shared] = [join(box.project, 'apps/web'), join(box.home, 'shared')];
  const evening = stateOf(box);
  const server = spawn('sh', ['-c', 'while :; do echo GET >> dev.log; sleep 0.2; done'], { cwd, env: box.env });
  box.defer(() => server.kill('SIGKILL'));
  const { session_id: session } = await claude.print('Restyle the shop', ['--add-dir', shared], { cwd });
  api.answer = inTurn(
    bash('cp .env.example .env; rm -rf app.db dist ../api ~/shared/tokens.css'),
    bash('git remote set-url origin ../other; git config core.hooksPath .husky'),
    bash('echo new > page.js; git add -A; git commit -qm Restyle'),
    DONE,
  );
  const { id } = await box.json(['schedule', 'now', '--session', session], { cwd });
  expect((await world.ended(id)).state).toBe('done');
  const report = (await box.cli(['report'], { cwd })).stdout;
  expect(report).toContain('In ~/shared it changed 1 file: tokens.css (removed).');
  expect(report).toMatch(/Ignored .*\.git\/config.*apps\/web\/\.env/s);

  await box.cli(['undo'], { cwd, reject: true });
  await box.run('sh', ['-c', `kill ${server.pid}; rm dev.log`], { cwd });
  expect(stateOf(box)).toEqual(evening);
  expect(readFileSync(join(shared, 'tokens.css'), 'utf8')).toBe('tokens\n');
  expect(box.git('config', '--get-regexp', 'origin.url|hookspath')).toBe('remote.origin.url ../mine');
});

test("in Claude Code's own folder, under dotfiles, undo leaves its conversations and login alone", async (context) => {
  const world = await night(context);
  const { box, claude, api } = world;
  box.git('init', '-q', box.home);
  const cwd = box.claudeDir;
  const skill = box.write(join(cwd, 'skills/review.md'), 'evening');
  const { session_id: session } = await claude.print('Tidy my skills', [], { cwd });
  const login = join(cwd, '.credentials.json');
  const answer = inTurn(bash('rm -rf projects'), bash('node -e "fs.rmSync(\'skills/review.md\')"'), DONE);
  api.answer = () => {
    box.write(login, readFileSync(login, 'utf8').replace('dummy-refresh', 'renewed'));
    return answer();
  };
  const { id } = await box.json(['schedule', 'now', '--session', session], { cwd });
  await world.ended(id);
  expect(world.events(id)).toContainEqual(expect.objectContaining({ input: 'rm -rf projects', by: 'guard' }));
  expect(existsSync(skill)).toBe(false);
  const { stdout } = await box.cli(['undo'], { cwd });
  expect(stdout).toMatch(/in 1 file:\n {2}restored +skills\/review\.md\n/);
  expect(readFileSync(login, 'utf8')).toContain('renewed');
  expect(readFileSync(claude.transcript(session), 'utf8')).toContain('All finished');
});

test('what the user edits and commits while the model thinks is kept by undo', async (context) => {
  const world = await night(context);
  const { box } = world;
  const sh = (script) => box.run('sh', ['-ec', script], { reject: true });
  box.write('generate.sh', 'echo night > generated');
  const answer = inTurn(
    bash('sh generate.sh; git add -A; git commit -qm One'),
    bash('touch two; git add two; git commit -qm Two'),
    DONE,
  );
  const job = await world.run(async () => {
    if (world.runs().length === 2)
      await sh('sleep 5; echo mine > README.md; git commit -qam Mine; echo draft > draft; sleep 5');
    return answer();
  });
  expect([job.state, world.runs().length]).toEqual(['done', 3]);
  const { work } = await box.json(['report']);
  expect([work.count, work.files.map(({ path }) => path)]).toEqual([2, ['generated', 'two']]);
  expect((await box.cli(['undo'])).stdout).toMatch(/in 2 files:.*not seen at work:\n {2}README\.md\n {2}draft\n/s);
  expect((await sh('ls; git status -s; git show HEAD:README.md; git log --format=%s -1 HEAD~2')).stdout).toBe(
    'README.md\ndraft\ngenerate.sh\n?? draft\nmine\nMine',
  );
});

test('a lull is not trusted while a process of the run is loose', async (context) => {
  const world = await night(context);
  const late = join(world.box.project, 'late');
  world.box.write('watch.sh', 'sleep 4; touch late; sleep 4');
  const answer = inTurn(bash('nohup sh watch.sh >/dev/null 2>&1 &'), bash('git add -A; git commit -qm One'), DONE);
  await world.run(async () => {
    if (world.runs().length === 2) await world.box.run('sh', ['-c', 'until [ -e late ]; do sleep 0.2; done; sleep 4']);
    return answer();
  });
  expect(existsSync(late)).toBe(true);
  await world.box.cli(['undo'], { reject: true });
  expect(existsSync(late)).toBe(false);
});

test('a file that a commit hook reformats at the checkpoint is not barred from commits', async (context) => {
  const world = await night(context);
  world.box.write('.git/hooks/pre-commit', '#!/bin/sh\necho tidied >> README.md\n', 0o755);
  world.box.write('README.md', '# Half written\n');
  world.box.write('.env', 'PORT=1\n');
  await world.run(() => DONE);
  expect(world.runs()[0].turn).toContain('huge or look secret: .env\\n');
});
