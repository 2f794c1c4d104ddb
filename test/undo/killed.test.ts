import { readFileSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { movesFile, PULSE } from '../../src/undo/moves.ts';
import { closeAbandonedMove, recordMove } from '../../src/undo/record.ts';
import { scripted, stateOf } from './rig.ts';

/** Leaves the record as a kill right after `script` would, and returns once the job can no longer have been alive. */
async function killedAfter({ box, job, sh }, by, script) {
  const stored = await recordMove(job, by, box.env, async () => {
    sh(script);
    return readFileSync(movesFile(job.id));
  });
  const at = new Date();
  writeFileSync(movesFile(job.id), stored);
  utimesSync(movesFile(job.id), at, at);
  // Git's logs count whole seconds.
  await expect.poll(() => Date.now(), { interval: 20 }).toBeGreaterThan(Math.ceil((+at + PULSE) / 1000) * 1000 + 50);
}

test("after a crash, what the user has done since is not taken for the job's", async (context) => {
  const world = scripted(context);
  const { box, job, sh, undo, read, work } = world;
  sh('echo .env > .gitignore; echo A=1 > .env; touch old; commit Ignore');
  await killedAfter(world, 'attempt', 'echo 1 > one; commit One; echo half > half; rm .env');
  sh('git switch -qc mine; echo mine > mine; git rm -q old; git add mine; git commit -qm Mine; echo edit > README.md');
  await closeAbandonedMove(job, box.env);
  expect((await work()).commits.map(({ subject }) => subject)).toEqual(['One']);

  expect(await undo()).toMatch(/not seen at work:\n {2}README.md\n/);
  expect(['one', 'half', 'old'].map(read)).toEqual([undefined, undefined, undefined]);
  expect(['.env', 'mine', 'README.md'].map(read)).toEqual(['A=1\n', 'mine\n', 'edit\n']);
  expect(sh('git branch --show-current; git status --porcelain')).toBe('mine\n M README.md');
});

test("what a killed commit hook half wrote is put back, and the user's later edit is not", async (context) => {
  const world = scripted(context);
  const { box, job, sh, read } = world;
  sh('echo whole > draft');
  await killedAfter(world, 'checkpoint', 'echo ha > draft');
  sh('echo edit > README.md');
  await closeAbandonedMove(job, box.env);
  expect(['draft', 'README.md'].map(read)).toEqual(['whole\n', 'edit\n']);
});

test.for(['update-index -z --index-info', 'update-ref -m'])(
  'an undo that is killed at git %s is finished by the next',
  async (words, context) => {
    const { box, sh, checkpoint, attempt, end } = scripted(context);
    sh('echo staged > README.md; git add .; echo edited > README.md');
    const evening = stateOf(box);
    await checkpoint();
    await attempt('git switch -qc feature; echo 1 > one; commit One');
    end();
    const killer = `#!/bin/sh\ncase "$PWD $GIT_DIR$GIT_INDEX_FILE $*" in "${box.project}  ${words}"*) kill -9 $PPID; exit 1;; esac\nexec /usr/bin/git "$@"\n`;
    box.write(join(box.dir, 'killer/git'), killer, 0o755);
    const killed = await box.cli(['undo'], { env: { PATH: `${box.dir}/killer:${box.env.PATH}` } });
    expect(killed.signal).toBe('SIGKILL');
    // The lock of a dead process would take ten seconds to lapse.
    utimesSync(`${movesFile('abc234')}.lock`, 0, 0);
    expect((await box.cli(['undo'], { reject: true })).stdout).toMatch(/^Undid job/);
    expect(stateOf(box)).toEqual(evening);
  },
);
