import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { truncateSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { applyChanges } from '../../src/snapshots/apply.ts';
import { itemsIn } from '../../src/snapshots/differences.ts';
import { snapshotOf } from '../../src/snapshots/take.ts';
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

test.for([
  ['stopped', sql('select 1')],
  ['stopped and started', `${sql('select 1')}; ${sql('select * from sqlite_master', KILLED)}`],
])(
  'a server that was %s, and so folded its log into the database, has changed nothing',
  async ([, morning], context) => {
    const { sh, attempt, undo, rows } = withDatabase(context);
    await attempt(sql('insert into t values (10)', KILLED));
    await attempt(sql('drop table t', KILLED));
    sh(morning);
    await undo();
    expect(rows()).toBe('[(1,)]');
    await undo({ redo: true });
    expect(rows).toThrow(/no such table/);
  },
);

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

test.for(['delete', 'wal'])('a database that is being written, in %s mode, is saved whole', async (mode, context) => {
  const { box, sh } = withDatabase(context);
  const writer = `import sqlite3, time
db = sqlite3.connect('busy.db', isolation_level=None)
db.executescript('''pragma journal_mode=${mode}; pragma synchronous=off; pragma cache_size=5; create table t (n, fill);
with recursive r(i) as (select 1 union all select i + 1 from r limit 1000) insert into t select 0, zeroblob(3000) from r''')
print(flush=True)
while True: db.execute('update t set n = n + 1'); time.sleep(0.01)`;
  const server = spawn('python3', ['-c', writer], { cwd: box.project, env: box.env });
  box.defer(() => server.kill('SIGKILL'));
  await once(server.stdout, 'data');
  const project = { top: box.project, env: box.env };
  const check = `import sqlite3; print(sqlite3.connect('busy.db').execute('select count(distinct n), count(*) from t').fetchone())`;
  for (let round = 0; round < 6; round++) {
    const snapshot = await snapshotOf(project, 'test');
    const files = (await itemsIn(project, snapshot)).filter(({ path }) => path.startsWith('busy'));
    await applyChanges(project, files, join(box.dir, `copy-${round}`));
    expect(sh(`cd ../../copy-${round}; python3 -c "${check}"`)).toBe('(1, 1000)');
  }
});

test("a server's data folder is not replaced while it runs, and never by half", async (context) => {
  const { box, sh, attempt, undo, read } = scripted(context);
  sh(
    'echo pgdata > .gitignore; commit Ignore; mkdir -p pgdata/base; cd pgdata; echo 1 | tee PG_VERSION control base/1',
  );
  box.write('pgdata/postmaster.pid', `${process.pid}\n`);
  await attempt('echo 2 > pgdata/base/1; touch made');
  await expect(undo()).rejects.toThrow(/databases open:\n {2}pgdata\n/);
  sh('rm pgdata/postmaster.pid; echo 3 > pgdata/control');
  await expect(undo()).rejects.toThrow(/else:\n {2}pgdata\nTo/);
  await undo({ skipConflicts: true });
  expect([read('pgdata/base/1'), read('made')]).toEqual(['2\n', undefined]);
});

test('a .env and a database in a build folder come back, and what is built is left alone', async (context) => {
  const { sh, attempt, undo, work, read } = scripted(context);
  sh('echo dist > .gitignore; echo {} > package.json; commit Web; mkdir -p dist/data');
  sh('cd dist; echo evening | tee .env data/app.db main.js');
  await attempt('rm -r dist; mkdir dist; echo night > dist/main.js');
  expect((await work()).ignored.map(({ path }) => path)).toEqual(['dist/.env', 'dist/data/app.db']);
  sh('echo morning > dist/main.js');
  await undo();
  expect(['.env', 'data/app.db', 'main.js'].map((name) => read(`dist/${name}`))).toEqual([
    'evening\n',
    'evening\n',
    'morning\n',
  ]);
});

test("git's configuration and hooks are taken back, unless the user has changed them since", async (context) => {
  const { sh, attempt, undo, read } = scripted(context);
  sh('git remote add origin ../mine; echo true > .git/hooks/pre-push');
  const config = read('.git/config');
  await attempt('git remote set-url origin ../other; mv .git/hooks/pre-push .git/hooks/post-merge; touch made');
  expect(await undo()).toContain('restored  .git/config');
  expect(['config', 'hooks/pre-push', 'hooks/post-merge'].map((name) => read(`.git/${name}`))).toEqual([
    config,
    'true\n',
    undefined,
  ]);
  await undo({ redo: true });
  sh('git config branch.main.remote origin');
  expect(await undo()).toMatch(/removed +made\n.*both of you changed them:\n {2}\.git\/config\n/s);
});

test("in a project at ~/.config, another job's timer outlasts an undo", async (context) => {
  const { attempt, undo, read } = scripted(context, { projectName: '.config' });
  await attempt('mkdir -p systemd/user; cd systemd/user; touch overtime-xyz234.timer backup.timer');
  await undo();
  expect(['overtime-xyz234', 'backup'].map((name) => read(`systemd/user/${name}.timer`))).toEqual(['', undefined]);
});
