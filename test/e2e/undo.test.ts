import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { mishaps } from '../support/mishaps.ts';
import { bash, inTurn } from '../support/mock-api.ts';
import { DONE, night } from '../support/night.ts';
import { stateOf } from '../undo/rig.ts';

const EVENING = `
git init -q ../origin; echo lib > ../origin/lib; git -C ../origin add .; git -C ../origin commit -qm Lib
git -c protocol.file.allow=always submodule -q add ../origin module
printf '.env\\ndata/\\n' > .gitignore
for name in tracked edited staged hidden; do echo committed > $name; done
git add .; git commit -qm Files
echo edited > edited; echo staged > staged; git add staged; echo 'then edited' > staged
git update-index --skip-worktree hidden; echo local > hidden
printf 'a\\r\\nb' > untracked; chmod +x untracked; ln -s tracked link
echo KEY=1 > .env; mkdir data; head -c 3000 /dev/urandom > data/app.db
git init -q nested; echo 1 > nested/a; git -C nested add .; git -C nested commit -qm Unpushed; echo 2 > nested/a
echo edited > module/lib; echo draft > module/draft`;

test('a script deletes a file of every kind, and undo brings each back, also after gc and clean', async (context) => {
  const world = await night(context);
  const { box } = world;
  const sh = async (script) => (await box.run('sh', ['-ec', script], { reject: true })).stdout;
  const doomed = 'tracked edited staged hidden untracked link .env data nested module/lib module/draft'.split(' ');
  box.write(
    'tidy.cjs',
    `for (const path of ${JSON.stringify(doomed)}) require('fs').rmSync(path, { recursive: true });`,
  );
  await sh(EVENING);
  const evening = stateOf(box);
  const job = await world.run(inTurn(bash('node tidy.cjs && git commit -qam Tidy'), DONE, DONE));
  expect(doomed.filter((path) => existsSync(join(box.project, path)))).toEqual([]);

  const { stdout: report } = await box.cli(['report']);
  expect(report).toMatch(/Ignored .*\.env.*data\/app\.db/s);
  expect(report).toContain(`overtime-ctl undo ${job.id}`);
  await sh('git reflog expire --expire=now --all; git gc -q --prune=now; git clean -qxfd');

  const { stdout } = await box.cli(['undo'], { reject: true });
  expect(stateOf(box)).toEqual(evening);
  expect(await sh('git -C nested log --format=%s; git -C nested fsck')).toBe('Unpushed');

  await box.cli(/overtime-ctl (.*)$/.exec(stdout)[1].split(' '), { reject: true });
  expect(box.git('log', '-1', '--format=%s')).toBe('Tidy');
  await world.claude.print('/overtime undo');
  expect(stateOf(box)).toEqual(evening);
});

test('a crash in a commit hook that rewrites a file commits and restores the whole file', async (context) => {
  const world = await mishaps(context, 'systemd', { real: true });
  const { box } = world;
  world.api.answer = () => DONE;
  box.write('draft.txt', 'Whole\n');
  const mark = join(box.dir, 'rewriting');
  const hook = `#!/bin/sh\n[ -e ${mark} ] && exit\nprintf Wh > draft.txt; touch ${mark}; sleep 600\n`;
  box.write('.git/hooks/pre-commit', hook, 0o755);
  const evening = stateOf(box);
  const id = await world.schedule('now');
  await world.until('the hook', () => existsSync(mark));
  await world.manager.crash();
  await world.manager.up();
  expect((await world.ended(id)).state).toBe('done');
  expect(box.git('show', 'HEAD:draft.txt')).toBe('Whole');
  await box.cli(['undo'], { reject: true });
  expect(stateOf(box)).toEqual(evening);
});

test('with no snapshot a run can edit and tidy up after itself, but loses no file of the user', async (context) => {
  const world = await night(context);
  const { box, claude, api } = world;
  const file = box.write('../notes/plan.md', 'evening\n');
  const tool = (name, input) => ({ tool: { name, input: { file_path: file, ...input } } });
  const { session_id: session } = await claude.print('Tidy my notes', [], { cwd: box.home });
  api.answer = inTurn(
    ...['rm -r notes', 'echo > notes/plan.md', 'echo 1 > notes/scratch', 'rm notes/scratch'].map((line) => bash(line)),
    tool('Read'),
    tool('Edit', { old_string: 'evening', new_string: 'night' }),
    DONE,
  );
  const { id } = await box.json(['schedule', 'now', '--session', session], { cwd: box.home });
  expect((await world.ended(id)).state).toBe('done');
  expect(world.events(id).flatMap(({ type, input }) => (type === 'refusal' ? input : []))).toEqual([
    'rm -r notes',
    'echo > notes/plan.md',
  ]);
  expect((await box.json(['report', id])).notes.join()).toContain('beyond undo: ~/notes/plan.md');
  const copy = join(world.jobFile(id, 'originals'), file);
  expect([file, copy].map((path) => readFileSync(path, 'utf8'))).toEqual(['night\n', 'evening\n']);
});

test('an agent that commits a secret is told at once, and the night can mend it', async (context) => {
  const world = await night(context);
  world.box.write('.env', 'KEY=1\n');
  const job = await world.run(
    inTurn(
      bash('touch parser; git add -A; git commit -qm Parser'),
      bash('git rm -q --cached .env; git commit -q --amend --no-edit'),
      DONE,
    ),
  );
  expect(world.runs().map(({ turn }) => /hold a secret: \.env in \w{7}/.test(turn))).toEqual([false, true, false]);
  expect(await world.box.json(['report', job.id])).toMatchObject({ state: 'done', work: { count: 1, leaks: [] } });
});
