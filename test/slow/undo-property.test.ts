import { chmodSync, mkdirSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { filesIn } from '../snapshots/trees.ts';
import { PRUNE, scripted, stateOf } from '../undo/rig.ts';

const FOLDERS = ['', 'src/', 'src/deep é/', 'ignored/', 'nested/'];
const NAMES = ['a', 'b c', '-d"\n', 'e.local'];

const edits = (owner) =>
  fc.array(
    fc.record({
      path: fc
        .tuple(fc.constantFrom(...FOLDERS), fc.constantFrom(...NAMES))
        .map(([at, name]) => `${at}${owner}${name}`),
      as: fc.constantFrom('file', 'file', 'program', 'link', 'folder', 'gone', 'gone'),
      bytes: fc.oneof(fc.uint8Array({ maxLength: 12 }), fc.constant('one\r\ntwo\n')),
    }),
    { maxLength: 8, size: 'max' },
  );
const turn = (owner, ...endings) => fc.record({ edits: edits(owner), ending: fc.constantFrom('', ...endings) });
const COMMIT = 'git add -A -- . ":!nested"; git commit -q --allow-empty -m';
const jobTurn = turn('job-', `${COMMIT} Job`, `git switch -qC night; ${COMMIT} Job`, 'git add -A -- . ":!nested"');
const userTurn = turn(
  'user-',
  `${COMMIT} User`,
  `${COMMIT} User; git push -qf origin HEAD`,
  'git add -A -- . ":!nested"',
);

function apply(top, { path, as, bytes }) {
  const file = join(top, path);
  rmSync(file, { recursive: true, force: true });
  if (as === 'gone') return;
  const target = as === 'folder' ? join(file, 'inner') : file;
  mkdirSync(dirname(target), { recursive: true });
  if (as === 'link') return symlinkSync('nowhere', file);
  writeFileSync(target, bytes);
  chmodSync(target, as === 'program' ? 0o755 : 0o644);
}

const only = (files, wanted) => Object.fromEntries(Object.entries(files).filter(([path]) => wanted(path)));
const isUsers = (path) => path.includes('user-');

test("undo gives the job's files back byte for byte and keeps the user's, and redo is its inverse", async (context) => {
  const night = fc.record({
    committed: edits('job-'),
    evening: turn('job-', 'git add -A -- . ":!nested"'),
    withCheckpoint: fc.boolean(),
    turns: fc.array(fc.tuple(jobTurn, fc.option(userTurn, { freq: 3 })), { minLength: 1, maxLength: 3 }),
  });
  await fc.assert(
    fc.asyncProperty(night, async ({ committed, evening, withCheckpoint, turns }) => {
      const { box, sh, checkpoint, attempt, undo } = scripted(context);
      const play = ({ edits, ending }) => {
        for (const edit of edits) apply(box.project, edit);
        if (ending) sh(ending);
      };
      sh(`printf 'ignored/\\n*.local\\n' > .gitignore; git init -q --bare ../remote; git remote add origin ../remote
        git init -q nested; git -C nested commit -q --allow-empty -m Unpushed`);
      play({ edits: committed, ending: `${COMMIT} Before` });
      play(evening);
      const before = stateOf(box);
      if (withCheckpoint) await checkpoint();
      for (const [byJob, byUser] of turns) {
        await attempt(() => play(byJob));
        if (byUser) play(byUser);
      }
      const morning = stateOf(box);
      const users = sh('git log --branches --format=%H --grep=User').split('\n').filter(Boolean);
      sh(PRUNE);

      await undo();
      const files = filesIn(box.project);
      expect(files).toEqual({ ...before.files, ...only(morning.files, isUsers) });
      for (const sha of users) sh(`git merge-base --is-ancestor ${sha} HEAD`);
      if (turns.every(([, byUser]) => !byUser)) expect(stateOf(box)).toEqual(before);
      sh(PRUNE);
      await undo({ redo: true });
      expect(stateOf(box)).toEqual(morning);
    }),
    { numRuns: 25, endOnFailure: true },
  );
}, 600_000);
