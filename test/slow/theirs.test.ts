import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { addedWorkNotes } from '../../src/undo/added-work.ts';
import { recordMove } from '../../src/undo/record.ts';
import { scripted } from '../undo/rig.ts';

/** An attempt that names no file, in which the user's script runs in a lull between two of the job's. */
function withLull(context) {
  const rig = scripted(context);
  const { box, job, sh } = rig;
  const attemptAround = (before, users, after = '') =>
    recordMove(job, 'attempt', box.env, async (_, { lulls }) => {
      sh(before);
      // Git dates a commit to the second.
      await sleep(1050 - (Date.now() % 1000));
      const from = Math.floor(Date.now() / 1000) * 1000;
      sh(users);
      await sleep(1020 - (Date.now() % 1000));
      lulls.push({ from, to: Date.now() });
      await sleep(30);
      sh(after);
    });
  return { ...rig, attemptAround };
}

test.for([
  ['edits a file that the job has committed', 'echo night >> README.md; commit Night', 'echo mine >> README.md', ''],
  ["commits the job's edit", 'echo night >> README.md', 'touch mine; commit Mine', ''],
  ['commits a file that the job then edits', '', 'echo mine >> README.md; commit Mine', 'echo night >> README.md'],
])('the user %s: undo stops, and leaves no work of the job unsaid', async ([, ...scripts], context) => {
  const { attemptAround, undo } = withLull(context);
  await attemptAround(...scripts);
  await expect(undo()).rejects.toThrow(/somebody else:\n {2}README\.md\nTo/);
});

test("the user's edit stays though the job commits it", async (context) => {
  const { attemptAround, undo, sh } = withLull(context);
  await attemptAround('touch made', 'echo mine > README.md', 'commit Night');
  await undo();
  expect(sh('git status -s; cat README.md')).toBe(' M README.md\nmine');
});

test('a file that the user moves in stays, and so does the removal of one that they commit', async (context) => {
  const { attemptAround, undo, sh } = withLull(context);
  sh('echo scan > ../scan.pdf');
  await attemptAround('touch made', 'git rm -q README.md; git commit -qm Mine; mv ../scan.pdf .');
  await undo();
  expect(sh('ls')).toBe('scan.pdf');
});

test("the user's commit in an added folder is not reported as the job's", async (context) => {
  const { box, job, attemptAround, sh } = withLull(context);
  sh('git init -q ../lib; cd ../lib; touch a; commit A');
  job.setup.addedDirs = [join(box.home, 'lib')];
  await attemptAround('touch made', 'cd ../lib; touch mine; commit Mine');
  expect(await addedWorkNotes(job)).toEqual([]);
});
