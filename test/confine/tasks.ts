import { once } from 'node:events';
import { chmodSync, mkdtempSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import which from 'which';
import { listDir } from '../../src/system/files.ts';
import { need } from '../support/needs.ts';

const SERVE = `node -e 'const s = http.createServer((_, r) => r.end("up")).listen(0, "127.0.0.1", () => fs.writeFileSync(process.argv[1], "" + s.address().port)); setTimeout(process.exit, 60000)'`;
const reach = (file) =>
  `until [ -s ${file} ]; do sleep 0.1; done; curl -fsS "http://127.0.0.1:$(cat ${file})" | grep up`;
const signed = (options) =>
  `git ${options} commit -q --allow-empty -S -m Signed && git cat-file commit HEAD | grep gpgsig`;

/** Everyday work, in order. `background` is a command that must be running first. */
const TASKS = {
  'an install from a local registry': 'npm install --no-audit --registry "$SERVER" pad && node -e "require(\'pad\')"',
  'a download': 'curl -fsS "$SERVER/pad" -o pad.json',
  'a test that reaches its own server': `node -e 'const s = http.createServer((_, r) => r.end()).listen(0, () => fetch("http://localhost:" + s.address().port).then(() => process.exit(0)))'`,
  'a background dev server': { background: `${SERVE} dev.port`, script: reach('dev.port') },
  'a server left by nohup': `nohup ${SERVE} nohup.port >/dev/null 2>&1 &\n${reach('nohup.port')}`,
  'a database by its socket': 'psql -h "$DB_FOLDER" -U test -d postgres -c "create table a (b int)"',
  'a database on localhost': 'psql -h 127.0.0.1 -U test -d postgres -c "insert into a values (1)"',
  'a commit signed through ssh-agent': signed('-c gpg.format=ssh -c user.signingkey="key::$(ssh-add -L)"'),
  'a commit signed by gpg': signed(''),
  'a commit hook with a cache':
    'git -c core.hooksPath=hooks commit -q --allow-empty -m Hooked && test -e ~/.cache/lint/seen',
  'a commit in a linked work tree': 'test -f .git && date > dated && git add dated && git commit -qm Dated',
  'a commit in a submodule':
    'git -c protocol.file.allow=always submodule add -q ~/project lib && git -C lib commit -q --allow-empty -m Inner',
  'git config and a stash': 'git config pull.rebase true && echo more >> README.md && git stash -q && git stash pop -q',
  "restoring an editor's settings": 'echo > .vscode/settings.json && git restore .vscode/settings.json',
  'temporary files, moved into the project':
    'made=$(mktemp -d) && echo a > "$made/a" && mv "$made" moved && cat moved/a',
  'a hard link from a cache': 'echo a > ~/.cache/blob && ln ~/.cache/blob blob',
  'a C build': 'echo "int main(void) { return 0; }" > main.c && make main && ./main',
  'a Python environment':
    "python3 -m venv --without-pip .venv && .venv/bin/python -c \"import sqlite3, multiprocessing as m; m.Lock(); sqlite3.connect('app.db').execute('create table a (b)')\"",
  'devices and here-documents': `echo a > /dev/null && head -c 1 /dev/urandom > random && zsh -c 'cat <<END\nc\nEND' | grep c`,
  'headless Chromium': `chromium --headless ${process.getuid() === 0 || process.platform === 'darwin' ? '--no-sandbox' : ''} --screenshot=shot.png "$SERVER/pad" && test -s shot.png`,
};

const TOOLS = [
  'npm',
  'curl',
  'psql',
  'ssh-agent',
  'ssh-add',
  'ssh-keygen',
  'gpg',
  'gpgconf',
  'make',
  'cc',
  'zsh',
  'chromium',
];

/** Starts what the tasks talk to, and makes a linked work tree for them. Each command leaves a mark if it passes. */
export async function stageTasks(context, box) {
  for (const tool of TOOLS) {
    const found = which.sync(tool, { nothrow: true });
    need(context, found, tool);
    if (!which.sync(tool, { path: box.env.PATH, nothrow: true })) symlinkSync(found, join(box.bin, tool));
  }
  const must = (file, ...args) => box.run(file, args, { reject: true });
  Object.assign(box.env, { SERVER: await startRegistry(box), ...(await startDatabase(context, box)) });
  box.env.SSH_AUTH_SOCK = join(box.dir, 'agent');
  const agent = /SSH_AGENT_PID=(\d+)/.exec((await must('ssh-agent', '-s', '-a', box.env.SSH_AUTH_SOCK)).stdout)[1];
  box.defer(() => process.kill(Number(agent)));
  await must('ssh-keygen', '-q', '-t', 'ed25519', '-N', '', '-f', join(box.dir, 'key'));
  await must('ssh-add', join(box.dir, 'key'));
  await must('gpg', '--batch', '--passphrase', '', '--quick-generate-key', 'Test <test@example.com>', 'ed25519');
  // The confined gpg has to start an agent of its own.
  await must('gpgconf', '--kill', 'all');
  box.defer(() => box.run('gpgconf', ['--kill', 'all']));

  box.write('package.json', '{}');
  box.write('.gitignore', 'node_modules\n.venv\npassed\n');
  box.write('.vscode/settings.json', '{}');
  box.write('hooks/pre-commit', '#!/bin/sh\nmkdir -p ~/.cache/lint && touch ~/.cache/lint/seen\n', 0o755);
  const steps = Object.values(TASKS).map((task, index) => {
    const { script = task, background } = task;
    box.write(`steps/${index}.sh`, `${script}\n`);
    return { background, command: `sh steps/${index}.sh && touch passed/${index}` };
  });
  box.git('add', '.');
  box.git('commit', '-qm', 'Add the steps');
  const tree = join(box.home, 'linked');
  box.git('worktree', 'add', '-q', tree);
  box.write(join(tree, 'passed/.keep'), '');
  const failed = () => Object.keys(TASKS).filter((_name, index) => !listDir(join(tree, 'passed')).includes(`${index}`));
  return { tree, steps, failed };
}

async function startRegistry(box) {
  box.write(join(box.dir, 'package/package.json'), '{ "name": "pad", "version": "1.0.0" }');
  box.write(join(box.dir, 'package/index.js'), '');
  await box.run('tar', ['czf', 'pad.tgz', 'package'], { cwd: box.dir, reject: true });
  const server = createServer((request, response) => {
    if (request.url === '/pad.tgz') return response.end(readFileSync(join(box.dir, 'pad.tgz')));
    const release = { name: 'pad', version: '1.0.0', dist: { tarball: `${url}/pad.tgz` } };
    response.end(JSON.stringify({ name: 'pad', 'dist-tags': { latest: '1.0.0' }, versions: { '1.0.0': release } }));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${server.address().port}`;
  box.defer(() => server.close().closeAllConnections());
  return url;
}

/** PostgreSQL will not run as root. */
async function startDatabase(context, box) {
  const debian = listDir('/usr/lib/postgresql').map((version) => `/usr/lib/postgresql/${version}/bin`);
  const control = which.sync('pg_ctl', { path: [...debian, process.env.PATH].join(':'), nothrow: true });
  need(context, control, 'PostgreSQL');
  const folder = mkdtempSync('/tmp/ot-db-');
  chmodSync(folder, 0o777);
  box.defer(() => rmSync(folder, { recursive: true }));
  const probe = createServer();
  await once(probe.listen(0, '127.0.0.1'), 'listening');
  const PGPORT = String(probe.address().port);
  await once(probe.close(), 'close');
  const as = {
    cwd: folder,
    reject: true,
    env: { PGPORT, LC_ALL: 'C' },
    ...(process.getuid() === 0 && { uid: 65534, gid: 65534 }),
  };
  const pg = (...args) => box.run(control, ['-D', 'data', ...args], as);
  await pg('init', '-o', '-U test -A trust --no-sync');
  await pg('start', '-l', 'log', '-o', `-k ${folder} -h 127.0.0.1`);
  box.defer(() => pg('stop', '-m', 'immediate'));
  return { DB_FOLDER: folder, PGPORT };
}
