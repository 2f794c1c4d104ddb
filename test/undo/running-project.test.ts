import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { truncateSync } from 'node:fs';
import { expect, test } from 'vitest';
import { need } from '../support/needs.ts';
import { scripted, stateOf } from './rig.ts';

const CONNECT = `import os, sqlite3, sys
db = sqlite3.connect('app.db', isolation_level=None)
db.execute('pragma journal_mode=wal')
print(db.execute(sys.argv[1]).fetchall(), flush=True)`;

/** A server that is killed leaves its changes in the -wal file. One that closes folds them into the database. */
const sql = (statement, end = 'db.close()') => `python3 -c "${CONNECT}\n${end}" "${statement}"`;
const KILLED = 'os._exit(0)';

function withDatabase(context) {
  need(context, spawnSync('python3', ['-c', 'import sqlite3']).status === 0, 'python3 with sqlite3');
  const rig = scripted(context);
  rig.sh(`echo 'app.db*' > .gitignore; commit Ignore; ${sql('create table t (n)')}`);
  rig.sh(sql('insert into t values (1)', KILLED));
  return { ...rig, rows: () => rig.sh(sql('select sum(n) from t')) };
}

test.for([
  ['log', 'database', KILLED, undefined],
  ['database', 'log', undefined, KILLED],
])('the job wrote the %s and the user the %s: the two stay together', async ([, , night, morning], context) => {
  const { sh, attempt, undo, rows, read } = withDatabase(context);
  await attempt(`touch made; ${sql('insert into t values (10)', night)}`);
  sh(sql('insert into t values (100)', morning));
  await expect(undo()).rejects.toThrow(/else:\n {2}app\.db\nTo get copies .* restore \d{8}-/);
  await undo({ skipConflicts: true });
  expect([rows(), read('made')]).toEqual(['[(111,)]', undefined]);
});

test('a database is not replaced under a running server, and goes back whole once that is gone', async (context) => {
  const { box, attempt, undo, rows } = withDatabase(context);
  await attempt(sql('insert into t values (10)', KILLED));
  const options = { cwd: box.project, env: box.env };
  const server = spawn('python3', ['-c', `${CONNECT}\ninput()`, 'select * from t'], options);
  box.defer(() => server.kill('SIGKILL'));
  await once(server.stdout, 'data');
  await expect(undo()).rejects.toThrow(/databases open:\n {2}app\.db\n/);
  const [oldest] = (await box.cli(['restore'])).stdout.match(/\d{8}-[\d-]+/g).sort();
  expect((await box.cli(['restore', oldest])).stderr).toContain('databases open');
  server.kill('SIGKILL');
  await once(server, 'exit');
  await undo();
  expect(rows()).toBe('[(1,)]');
});

test('the log of a database that is too large to save is left with it', async (context) => {
  const { box, attempt, undo, read } = scripted(context);
  truncateSync(box.write('big.db', ''), 300e6);
  box.write('big.db-wal', 'evening');
  await attempt('printf night > big.db-wal; touch made');
  await undo();
  expect([read('big.db-wal'), read('made')]).toEqual(['night', undefined]);
});

test('an ignored log that a server has gone on writing is left and named, while .env stops the undo', async (context) => {
  const { sh, attempt, undo, read } = scripted(context);
  sh(`printf '*.log\\n.env\\n' > .gitignore; commit Ignore; echo evening | tee dev.log > .env`);
  await attempt('echo night | tee -a dev.log .env > made');
  sh('echo morning | tee -a dev.log .env');
  await expect(undo()).rejects.toThrow(/else:\n {2}\.env\nTo/);
  sh('echo evening > .env');
  expect(await undo()).toMatch(/both of you changed them:\n {2}dev\.log\n/);
  expect([read('dev.log'), read('made')]).toEqual(['evening\nnight\nmorning\n', undefined]);
});

test('commits pushed from a nested repository are not dropped, and a fetch stops nothing', async (context) => {
  const { box, sh, attempt, undo } = scripted(context);
  sh('git init -q --bare ../remote; git init -q lib; cd lib; git remote add origin ../../remote');
  sh('cd lib; echo 1 > a; commit Evening');
  await attempt('cd lib; echo 2 > a; commit Night');
  sh('cd lib; git update-ref refs/remotes/origin/other HEAD^');
  expect(await undo({ dryRun: true })).toContain('restored  lib/a');
  sh('cd lib; git push -q origin HEAD');
  const morning = stateOf(box);
  await expect(undo()).rejects.toThrow(/\n {2}lib\n/);
  await undo({ skipConflicts: true });
  expect(stateOf(box)).toEqual(morning);
  expect(sh('git -C lib log --format=%s')).toBe('Night\nEvening');
});

test("another session's work in a linked work tree inside the project stays", async (context) => {
  const { sh, attempt, undo, read } = scripted(context);
  sh('echo .worktrees > .gitignore; commit Ignore; git worktree add -q .worktrees/other');
  await attempt('touch setup-shm; cd .worktrees/other; echo theirs > README.md; commit Theirs; echo draft > new');
  await undo();
  expect(read('setup-shm')).toBeUndefined();
  expect(sh('cd .worktrees/other; cat README.md; git status --porcelain')).toBe('theirs\n?? new');
});

test('a secret that only a merge commit adds is found, and one that it merely brings in is not', async (context) => {
  const { sh, attempt, work } = scripted(context);
  const key = `ghp_${'aB3dE6gH9'.repeat(4)}`;
  sh(`git checkout -qb other; echo ${key} > theirs; commit Theirs; git checkout -q main; touch ours; commit Ours`);
  await attempt(`git merge -q --no-commit other; echo ${key} >> README.md; echo A=1 > .env; commit Merge`);
  expect((await work()).leaks.map(({ path }) => path)).toEqual(['.env', 'README.md']);
});
