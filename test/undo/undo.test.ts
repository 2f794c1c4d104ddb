import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { saveJob } from '../../src/jobs/store.ts';
import { confirmProject } from '../../src/undo/same-project.ts';
import { workSoFar } from '../../src/undo/so-far.ts';
import { PRUNE, scripted, stateOf } from './rig.ts';

const DIRTY = 'echo staged > README.md; git add .; echo edited > README.md; echo new > draft; echo A=1 > .env';
const REMOTE = 'git init -q --bare ../remote; git remote add origin ../remote';
const KEY = `ghp_${'aB3dE6gH9'.repeat(4)}`;

test('a night is undone and redone exactly, whatever git has pruned, and twice is once', async (context) => {
  const { box, sh, checkpoint, attempt, undo } = scripted(context);
  sh(`git switch -qc old; echo old > old; commit Old; git switch -q main; echo s > s; git stash -qu; ${DIRTY}`);
  const evening = stateOf(box);
  await checkpoint();
  await attempt(
    'git switch -qc feature; echo 1 > one; git add one; git commit -qm One; git tag v1; git branch -qD old',
  );
  await attempt(
    `git stash clear; echo x > one; git stash -q; echo 2 > two; git add two; echo 3 > two; rm draft; ${PRUNE}`,
  );
  const morning = stateOf(box);

  expect(await undo({ dryRun: true })).toMatch(
    /^Would undo.*restored +draft.*feature is deleted.*main is checked out/s,
  );
  expect(stateOf(box)).toEqual(morning);
  expect(await undo()).toMatch(/overtime-ctl undo abc234 --redo$/);
  expect(stateOf(box)).toEqual(evening);
  expect(await undo()).toMatch(/already undone/);
  sh(PRUNE);
  await undo({ redo: true });
  expect(stateOf(box)).toEqual(morning);
  expect(await undo({ redo: true })).toMatch(/nothing to redo/);
  sh(PRUNE);
  await undo();
  expect(stateOf(box)).toEqual(evening);
  sh('git fsck --no-dangling');
});

test("what the user did between attempts and afterwards stays, and is not reported as the job's", async (context) => {
  const { sh, checkpoint, attempt, undo, work, read } = scripted(context);
  sh('echo new > draft');
  await checkpoint();
  await attempt('echo 1 > one; commit One');
  sh('echo more >> draft; commit Mine; echo between > between');
  await attempt('echo 2 > two; commit Two');
  sh('echo morning > README.md; git add README.md');
  expect((await work()).commits.map(({ subject }) => subject)).toEqual(['One', 'Two']);

  expect(await undo()).toMatch(/main gains a commit that reverts.*checkpoint commit stays/s);
  expect(sh('git log --format=%s')).toBe('Revert the work of overtime job abc234\nMine\nOne\nCheckpoint\nStart');
  expect(sh('git status --porcelain')).toBe('M  README.md\n?? between');
  expect(['one', 'two', 'draft'].map(read)).toEqual([undefined, undefined, 'new\nmore\n']);
});

test('pushed commits are reverted, and fetched ones are only dropped', async (context) => {
  const { sh, attempt, undo, work } = scripted(context);
  sh(`${REMOTE}; echo up > up; commit Upstream; git push -q origin main; git reset -q --hard HEAD~`);
  await attempt('git pull -q origin main; echo 1 > one; commit One');
  expect((await work()).count).toBe(1);
  await undo();
  expect(sh('git log --format=%s')).toBe('Start');
  await undo({ redo: true });
  sh('git push -q origin main');
  await undo();
  expect(sh('git log --format=%s -2; git status --porcelain; ls')).toMatch(/^Revert.*\nOne\nREADME.md$/);
  sh('git push -q origin main');
  await undo({ redo: true });
  expect(sh('git log --format=%s -1; git status --porcelain; cat one')).toMatch(/^Reapply.*\n1$/);
});

test('where both changed a file, nothing changes until the user says to leave that one', async (context) => {
  const { box, sh, attempt, undo, read } = scripted(context);
  await attempt('echo night > README.md; echo 1 > one; commit One');
  sh('echo morning >> README.md');
  const morning = stateOf(box);
  await expect(undo()).rejects.toThrow(/^Nothing was changed.*\n {2}README.md\n.*--to FOLDER\n.*--skip-conflicts$/);
  expect(stateOf(box)).toEqual(morning);
  expect(await undo({ skipConflicts: true })).toMatch(/both of you changed them:\n {2}README.md/);
  expect(['README.md', 'one'].map(read)).toEqual(['night\nmorning\n', undefined]);
});

test.for([
  ['merged it', 'git switch -q main; git merge -q --no-ff -m Merge feature', 'main'],
  ['squashed it', 'git switch -q main; git merge -q --squash feature; git commit -qm Squash', 'main'],
  ['went back to their own', 'git switch -q main', 'main'],
  ['committed on it', 'echo mine > mine; commit Mine', 'feature'],
  ['branched off it', 'git switch -qc mine', 'mine'],
])("the job's branch is taken back after the user %s", async ([, morning, branch], context) => {
  const { sh, attempt, undo, read } = scripted(context);
  await attempt('git switch -qc feature; echo night > README.md; echo 1 > one; commit One');
  sh(morning);
  await undo();
  expect(sh('git branch --show-current; git status --porcelain')).toBe(branch);
  expect(['README.md', 'one'].map(read)).toEqual(['# Project\n', undefined]);
});

test('a merge that the job left half done goes, and one of the user stops the undo', async (context) => {
  const { box, sh, attempt, undo } = scripted(context);
  sh('git switch -qc side; echo side > README.md; commit Side; git switch -q main; echo main > README.md; commit Main');
  const evening = stateOf(box);
  await attempt('git rebase side || true');
  await undo();
  expect(stateOf(box)).toEqual(evening);
  expect(sh('git status')).not.toContain('rebas');
  sh('git merge side || true');
  await expect(undo({ redo: true })).rejects.toThrow(/A merge is in progress/);
});

test("in a linked work tree, the other trees' branches are left alone", async (context) => {
  const { box, job, sh, attempt, undo } = scripted(context);
  sh('git worktree add -q -b night ../linked');
  job.project = job.tree.top = join(box.home, 'linked');
  saveJob(job);
  await attempt('echo mine > mine; commit Mine; cd ../linked; echo 1 > one; commit One');
  await undo();
  expect(sh('git log --format=%s main; git log --format=%s night; ls ../linked')).toBe('Mine\nStart\nStart\nREADME.md');
});

test('a nested repository goes back whole, and a look at it is no change', async (context) => {
  const { sh, attempt, undo } = scripted(context);
  sh('git init -q lib; cd lib; echo 1 > a; commit Unpushed; echo 2 > a');
  await attempt('cd lib; echo 3 > a; commit Night');
  sh('cd lib; touch -d 2020-01-01 a; git status');
  await undo();
  expect(sh('cd lib; git log --format=%s; git status --porcelain; cat a')).toBe('Unpushed\n M a\n2');
  await undo({ redo: true });
  sh('cd lib; echo b > b; commit Mine');
  await expect(undo()).rejects.toThrow(/\n {2}lib\n/);
});

test('a repository that the job removed comes back', async (context) => {
  const { box, sh, checkpoint, attempt, undo } = scripted(context);
  sh(DIRTY);
  const evening = stateOf(box);
  await checkpoint();
  await attempt('rm -rf .git draft');
  await undo();
  expect(stateOf(box)).toEqual(evening);
});

test('outside git, the changes are listed and taken back', async (context) => {
  const { box, sh, attempt, undo, work } = scripted(context);
  sh('rm -rf .git; mkdir data; echo 1 > data/db');
  const evening = stateOf(box);
  await attempt('rm -r data; echo night > README.md; touch made');
  expect((await work()).outsideCommits.map(({ path, change }) => `${change} ${path}`).sort()).toEqual([
    'added made',
    'changed README.md',
    'removed data/db',
  ]);
  await undo();
  expect(stateOf(box)).toEqual(evening);
});

test('a live job, a job of another project and another repository at the path are refused', async (context) => {
  const { box, job, sh, attempt, undo } = scripted(context);
  await attempt('rm README.md; commit Gone');
  expect(await box.cli(['undo'])).toMatchObject({ exitCode: 1, stderr: expect.stringContaining('cancel abc234') });
  expect((await box.cli(['undo'], { cwd: box.dir })).stderr).toContain('No job has run in this project');
  await expect(confirmProject(job, box.env)).rejects.toThrow(/transcript is gone/);

  const session = { id: 's', transcript: box.write('../s.jsonl', '') };
  const due = { ...job, run: undefined, session, tree: { ...job.tree, head: sh('git rev-parse HEAD') } };
  await confirmProject(due, box.env);
  rmSync(join(box.project, '.git'), { recursive: true });
  sh('git init -q; touch other; commit Other');
  await expect(confirmProject(due, box.env)).rejects.toThrow(/Another repository/);
  await expect(undo()).rejects.toThrow(/Another repository/);
});

test("the agent owes a commit of its own files only, and a commit's secret is found", async (context) => {
  const { box, job, sh, attempt, work } = scripted(context);
  await attempt(`echo 'key: ${KEY}' > 'é "q".yml'; commit Leak; git rm -q *.yml; commit Mend; echo 1 > left`);
  sh('echo A=1 > .env; echo mine > mine');
  const owed = await attempt(() => {
    sh('echo 2 > README.md; echo more >> mine; echo B=2 > .env.local');
    return workSoFar(job, box.env);
  });
  expect(owed).toEqual({ uncommitted: ['README.md', 'left'], altered: ['README.md', 'mine'] });
  expect((await work()).leaks).toEqual([{ sha: sh('git rev-parse HEAD~'), path: 'é "q".yml' }]);
});
