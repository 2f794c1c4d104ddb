import { join } from 'node:path';
import { expect, test } from 'vitest';
import { shareFolder } from '../../src/jobs/decide/turn.ts';
import { pruneStores } from '../../src/snapshots/prune.ts';
import { DAY } from '../../src/system/clock.ts';
import { addedWorkNotes } from '../../src/undo/added-work.ts';
import { addedFolderNotes } from '../../src/undo/cover.ts';
import { readMoves, saveMoves } from '../../src/undo/moves.ts';
import { recordMove } from '../../src/undo/record.ts';
import { aJob } from '../support/job.ts';
import { scripted, stateOf } from './rig.ts';

function withAdded(context, setUp, ...names) {
  const rig = scripted(context);
  rig.sh(setUp);
  rig.job.setup.addedDirs = names.map((name) => join(rig.box.home, name));
  rig.save();
  return rig;
}

const LIB = 'git init -q ../lib; cd ../lib; echo 1 > a; commit A; echo draft > draft';

test('added folders are shown, undone and redone with the project, however old their snapshots', async (context) => {
  const notes = 'mkdir ../notes; echo n > ../notes/n';
  const { box, job, sh, attempt, undo, read } = withAdded(context, `${LIB}; ${notes}`, 'lib', 'notes');
  const lib = () => stateOf({ ...box, project: join(box.home, 'lib') });
  const evening = lib();
  await attempt('touch made; rm ../notes/n; cd ../lib; rm draft; echo 2 > a; commit Night');
  const morning = lib();
  expect(await addedWorkNotes(job)).toEqual([
    'In ~/lib it made 1 commit and changed 2 files: a (changed), draft (removed).',
    'In ~/notes it changed 1 file: n (removed).',
  ]);
  await pruneStores(Date.now() + 100 * DAY, box.env);

  expect(await undo()).toMatch(
    /in 4 files:\n {2}removed +made\nIn ~\/lib:\n.*main is back.*In ~\/notes:\n {2}restored +n/s,
  );
  expect([lib(), read('../notes/n'), read('made')]).toEqual([evening, 'n\n', undefined]);
  expect(await addedWorkNotes(job)).toEqual([]);
  expect(await undo()).toMatch(/already undone/);
  await undo({ redo: true });
  expect([lib(), sh('ls ../notes')]).toEqual([morning, '']);
});

test('a conflict in part of another repository stops the whole undo, and its copies can be had', async (context) => {
  const { box, sh, attempt, undo, read } = withAdded(context, `${LIB}; mkdir src; echo 1 > src/b`, 'lib/src');
  await attempt('touch made; echo 2 > ../lib/src/b; echo theirs > ../lib/a');
  sh('echo 3 > ../lib/src/b');
  const { message } = await undo().catch((error) => error);
  expect(read('made')).toBe('');
  const [, name] = /cd ~\/lib\/src && overtime-ctl restore (\S+)/.exec(message);
  await box.cli(['restore', name, '--to', '../../copy'], { cwd: join(box.home, 'lib/src'), reject: true });
  expect(read('../copy/b')).toBe('1\n');
  sh('echo 2 > ../lib/src/b');
  await undo();
  expect([read('../lib/src/b'), read('../lib/a')]).toEqual(['1\n', 'theirs\n']);
});

test('a folder around the project leaves the project to its own undo, also after a crash', async (context) => {
  const { box, job, save, attempt, undo, read } = scripted(context, { projectName: 'work/app' });
  const work = join(box.home, 'work');
  job.setup.addedDirs = [work];
  save();
  box.write('../plan', 'plan');
  const evening = stateOf(box);
  await attempt('rm ../plan; echo 1 > one; commit One');
  const [move] = readMoves(job.id, work);
  saveMoves(job.id, [{ ...move, files: [], open: true }], work);
  expect(await undo()).toContain('in 2 files');
  expect([stateOf(box), read('../plan')]).toEqual([evening, 'plan']);
});

test('the home folder gets no snapshot, which the user and the guard are told', async (context) => {
  const { box, job } = withAdded(context, 'mkdir ../lib', '', 'lib');
  job.setup.addedDirs.push('/tmp');
  expect(await recordMove(job, 'attempt', box.env, async (unsaved) => unsaved)).toEqual([box.home]);
  expect(await addedFolderNotes(job, box.env)).toEqual([expect.stringContaining('home gets no snapshot')]);
});

test("a job shares a folder with one whose project it has added, but not with that one's neighbour", () => {
  const at = (top, ...addedDirs) => aJob({ tree: { top }, setup: { addedDirs } });
  const others = [at('/api'), at('/docs', '/api'), at('/api-2')];
  expect(others.map((other) => shareFolder(other, at('/web', '/api/src')))).toEqual([true, true, false]);
});
