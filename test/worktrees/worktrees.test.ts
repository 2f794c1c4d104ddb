import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import which from 'which';
import { checkCommand } from '../../src/guard/command.ts';
import { branchCommands } from '../../src/jobs/branch.ts';
import { readEntry, saveJob } from '../../src/jobs/store.ts';
import { tallyOf } from '../../src/report/night.ts';
import { buildReport } from '../../src/report/report.ts';
import { changesOf } from '../../src/report/wording.ts';
import { entryToUndo } from '../../src/undo/choose.ts';
import { enterWorktree } from '../../src/worktrees/enter.ts';
import { unregister } from '../../src/worktrees/register.ts';
import { imagined } from '../guard/imagined.ts';
import { tasks } from './rig.ts';

const CHECKOUT = 'git status --porcelain; git symbolic-ref HEAD; git rev-parse HEAD; git stash list; git ls-files -s';
const reportOf = ({ id }) => buildReport(readEntry(id), Date.now());
const commandOf = async (job, wanted) => (await reportOf(job)).commands.find(({ name }) => name === wanted)?.steps[0];

test('a task starts from the branch it was added on, with what .worktreeinclude names, and says what it lacks', async (context) => {
  const { box, sh, plan, run, task } = tasks(context, { projectName: "Ann's app" });
  sh(`printf '.env\\n*.key\\ndata/\\n' > .gitignore; printf '*.key\\ndraft\\nlate\\n' > .worktreeinclude
      mkdir web data; echo 1 > web/a; commit Files
      echo A=1 > .env; echo k > web/dev.key; echo d > data/db; echo d > draft
      printf '#!/bin/sh\\nexit 1\\n' > .git/hooks/post-checkout; chmod +x .git/hooks/post-checkout`);
  const { job, notes } = await plan('one', { worktree: true }, join(box.project, 'web'));
  expect(notes).toEqual([
    expect.stringContaining('lack your uncommitted work: draft.'),
    expect.stringContaining('lack what git ignores: .env, data.'),
  ]);

  sh(`echo 2 > web/a; git commit -qam Later; git switch -qc other || :; git commit -q --allow-empty -m Other
      echo late >> .gitignore; echo l > late`);
  const before = sh(CHECKOUT);
  const one = await run(job, 'ls -A . .. > /dev/null; echo 3 > b; commit One');
  expect(one.project).toBe(join(box.project, '.claude/worktrees/overtime-one/web'));
  expect(sh('git log --format=%s; ls -A . web', one.tree.top).split(/\s+/).join(' ')).toBe(
    'One Later Files Start .: .git .gitignore .worktreeinclude README.md web web: a b dev.key',
  );
  const two = await task('two', 'echo 4 > c; commit Two', one);
  expect(sh('git log -2 --format=%s', two.project)).toBe('Two\nOne');
  expect(sh(CHECKOUT)).toBe(before);

  const { review, merge } = branchCommands(two);
  expect(sh(review, '/')).toMatch(/^commit .*Two(?!.*One).*\+4$/s);
  sh(`${merge} --no-edit`, '/');
  expect(sh('cat c')).toBe('4');
});

test('a branch name that is taken or impossible gets one line, and without a commit a task works in place', async (context) => {
  const { box, sh, plan } = tasks(context);
  sh('git branch fix/parser');
  saveJob((await plan('one', { branch: 'night' })).job);
  const refusal = (branch) => plan('two', { branch }).catch(({ message }) => message);
  expect(await refusal('main')).toBe(
    'The name main is taken: a branch main already exists. Give --branch another name, or none.',
  );
  expect(await refusal('fix')).toContain('a branch fix/parser already exists');
  expect(await refusal('night')).toContain('job one will use night');
  for (const name of ['a b', '-f', '@{-1}', 'HEAD'])
    expect(await refusal(name)).toContain('cannot be the name of a branch');

  sh('mkdir new; echo 1 > new/a');
  await expect(plan('two', { worktree: true }, join(box.project, 'new'))).rejects.toThrow('Commit, or add --here');
  sh('rm -rf .git; git init -q');
  const { job, notes } = await plan('two');
  expect([job.branch, notes]).toEqual([undefined, [expect.stringContaining('no commit yet')]]);
});

test('a work tree goes once it is merged or old, but never with work that exists nowhere else', async (context) => {
  const { box, sh, task, left, prune } = tasks(context);
  sh(
    `printf '.env\\nout/\\nnode_modules/\\n' > .gitignore; echo .env > .worktreeinclude; commit Ignore; echo A=1 > .env`,
  );
  const jobs = [
    await task(
      'clean',
      'mkdir node_modules .claude; echo x > node_modules/x; echo Log > .claude/overtime-log.md; echo 1 > a; commit A',
    ),
    await task('dirty', 'echo 1 > b; commit B; echo draft > draft'),
    await task('data', 'echo 1 > c; commit C; mkdir out; echo result > out/result'),
    await task('unmerged', 'echo 1 > d; commit D'),
    await task('asking', 'true'),
  ];
  expect(await left(jobs)).toHaveLength(5);
  sh('echo A=2 > .env; git merge -q --no-edit overtime-clean overtime-dirty overtime-data');
  expect(await left(jobs)).toEqual(['dirty', 'data', 'unmerged', 'asking']);
  expect(sh(`cat ${box.state}/jobs/clean/agent-log.md`)).toBe('Log');

  jobs.forEach(prune);
  expect(await left(jobs, true)).toEqual(['dirty', 'data']);
  expect(sh('git show overtime-unmerged:d; git branch --list overtime-asking')).toBe('1');
  rmSync(join(jobs[1].project, 'draft'));
  expect(await left(jobs, true)).toEqual(['data']);
});

test("undo takes a task's tree and branch away, redo brings them back, and what the user did meanwhile stays", async (context) => {
  const { box, sh, task, undo, left } = tasks(context);
  sh('echo mine > draft');
  const user = `(cd ../../..; git branch mark; git switch -qc side; git commit -q --allow-empty -m Side; echo 2 > README.md; git stash -q; git switch -q main)`;
  const job = await task('one', `echo 1 > a; commit A; git tag made; ${user}`);
  const before = sh(CHECKOUT);
  const refs = () => sh('git for-each-ref --format="%(refname:short)"').split('\n');
  expect(entryToUndo(undefined, box.project).id).toBe('one');
  expect(await undo(job)).toContain('overtime-one, is removed.');
  expect([existsSync(job.project), refs()]).toEqual([false, ['main', 'mark', 'side', 'stash']]);
  expect(await undo(job)).toContain('already undone');
  await undo(job, { redo: true, dryRun: true });
  expect(existsSync(job.project)).toBe(false);
  await undo(job, { redo: true });
  expect(sh('git log -1 --format=%s; git status --porcelain; cat a', job.project)).toBe('A\n1');
  expect(sh(CHECKOUT)).toBe(before);

  sh('git merge -q overtime-one');
  expect(await left([job])).toEqual([]);
  sh('git branch -d overtime-one');
  const [, mergeAgain] = /merge it again: (.*)/.exec(await undo(job));
  expect(changesOf(await reportOf(job))).toMatch(/undone, but still in main$/);
  sh(mergeAgain);
  expect(sh('ls')).toBe('README.md\ndraft');
  expect(changesOf(await reportOf(job))).toMatch(/undone$/);
  expect(tallyOf([readEntry(job.id)])).toBe('1 undone');
});

test('a work tree that a crash left half made is finished', async (context) => {
  const { box, sh, plan } = tasks(context);
  const { job } = await plan('one');
  const { branch, tree } = await enterWorktree(job, box.env);
  unregister(tree.top);
  sh('rm README.md; cd "$(git rev-parse --git-dir)"; mv index index.lock', tree.top);
  await enterWorktree({ ...job, branch }, box.env);
  expect(sh('git status --porcelain; ls', tree.top)).toBe('README.md');
});

test('a squashed task counts as merged, and its undo says what stays', async (context) => {
  const { sh, task, undo, left } = tasks(context);
  const jobs = [
    await task('one', 'echo 1 > a; commit A; echo 2 >> a; commit B'),
    await task('two', 'echo 1 > b; commit B'),
  ];
  sh('echo mine > c; commit Mine; git merge -q --squash overtime-one 2>&1; commit Squashed');
  expect(await left(jobs)).toEqual(['two']);
  expect([await commandOf(jobs[0], 'merge'), await commandOf(jobs[1], 'merge')]).toEqual([
    undefined,
    expect.any(String),
  ]);
  const [, revert] = /main keeps the copy.*: (.*)/.exec(await undo(jobs[0]));
  expect(changesOf(await reportOf(jobs[0]))).toMatch(/undone, but still in main$/);
  expect(sh(`${revert}; ls`)).toBe('README.md\nc');
});

test('the merge that is offered holds all of the work, wherever the agent left it, and never a secret', async (context) => {
  const { sh, task } = tasks(context);
  const strayed = await task('one', 'echo 1 > a; commit A; git switch -qc fix/b; echo 1 > b; commit B');
  expect((await reportOf(strayed)).notes).toContain('The agent left overtime-one. Its last commit is on fix/b.');
  expect(sh(`${await commandOf(strayed, 'merge')} -q; ls`)).toBe('README.md\na\nb');
  const leaky = await task('two', 'echo A=1 > .env; commit Env');
  expect([await commandOf(leaky, 'review'), await commandOf(leaky, 'merge')]).toEqual([expect.any(String), undefined]);
});

test('a task follows no job whose work it would lack, or that is undone', async (context) => {
  const { plan, run, task, undo } = tasks(context);
  const after = await task('one', 'echo 1 > a; commit A');
  await expect(plan('two', { after })).rejects.toThrow('Leave out --here, or --after');
  const { job } = await plan('two', { worktree: true, after });
  await undo(after);
  await expect(run(job, 'true', after)).rejects.toThrow('job one, which is undone');
  await expect(plan('three', { worktree: true, after })).rejects.toThrow('job one, which is undone');
});

test("the guard keeps a task off the stash, which is the user's too", () => {
  const verdict = (command, project) => checkCommand(command, imagined({ project }))?.kind ?? 'allow';
  const commands = ['git stash; npm test; git stash pop', 'git stash apply', 'git stash list'];
  const tree = '/home/dev/shop/.claude/worktrees/overtime-one';
  expect(commands.map((command) => verdict(command, tree))).toEqual(['discard', 'discard', 'allow']);
  expect(commands.map((command) => verdict(command, '/home/dev/shop'))).toEqual(['allow', 'allow', 'allow']);
});

test('npm packs nothing of a work tree from the checkout, and all of it from within', async (context) => {
  const { box, sh, task } = tasks(context);
  sh(`echo '{"name":"app","version":"1.0.0"}' > package.json; echo .env > .gitignore; echo /.env > .npmignore
      echo .env > .worktreeinclude; commit Package; echo A=1 > .env`);
  const { project } = await task('one', 'echo 1 > a; commit A');
  const packed = async (cwd) => {
    const { stdout } = await box.run(which.sync('npm'), ['pack', '--dry-run', '--json', '--offline'], { cwd });
    return JSON.parse(stdout)[0].files.map(({ path }) => path);
  };
  const own = await packed(box.project);
  expect(own.sort()).toEqual(['.worktreeinclude', 'README.md', 'package.json']);
  expect((await packed(project)).sort()).toEqual([...own, 'a'].sort());
  expect(sh('git status --porcelain')).toBe('');
});

test('the advice to commit first leaves out what looks secret', async (context) => {
  const { sh, plan } = tasks(context);
  sh('echo A=1 > .env; echo d > draft');
  const { notes } = await plan('one', { worktree: true });
  expect(notes).toEqual([expect.stringContaining('.env, draft. Commit it first, except what looks secret (.env), or')]);
});
