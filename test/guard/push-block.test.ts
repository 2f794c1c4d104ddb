import { mkdtempSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { pushBlockEnv } from '../../src/guard/push-block.ts';
import { sandbox } from '../support/sandbox.ts';

function withRemote(context) {
  const box = sandbox(context);
  const remote = join(box.dir, 'remote.git');
  box.git('init', '-q', '--bare', remote);
  box.git('remote', 'add', 'origin', remote);
  box.git('push', '-q', 'origin', 'main');
  // Stands in for sshd: runs the requested git program here.
  const ssh = box.write(join(box.bin, 'local-ssh'), '#!/bin/sh\nfor last; do :; done\nexec sh -c "$last"\n', 0o755);
  Object.assign(box.env, { R: remote, GIT_SSH: ssh, GIT_SSH_VARIANT: 'simple' });
  const sh = (line, env) => box.run('sh', ['-ec', line], { env });
  return { box, sh, branches: () => box.git('-C', remote, 'branch', '--list', 'night') };
}

const PUSH = 'git push origin HEAD:refs/heads/night';

test.for([
  ['a script', `echo '${PUSH}' > ship.sh`, 'sh ship.sh'],
  ['an alias', `git config alias.ship '!${PUSH}'`, 'git ship'],
  ['a literal URL with --no-verify', ':', 'git push --no-verify "file://$R" HEAD:refs/heads/night'],
  ['a pushurl equal to the fetch URL', 'git config remote.origin.pushurl "$R"', PUSH],
  ['a pushurl over ssh', 'git remote set-url origin "host:$R"; git config remote.origin.pushurl "host:$R"', PUSH],
  ['insteadOf', 'git config "url.$R.insteadOf" short:; git remote set-url origin short:', PUSH],
  ['pushInsteadOf', 'git config "url.$R.pushInsteadOf" short:', 'git push short: HEAD:refs/heads/night'],
  ['overriding options', 'git config remote.origin.pushurl "$R"', `${PUSH} --no-signed --recurse-submodules=no`],
  ['send-pack', ':', 'git send-pack "$R" HEAD:refs/heads/night'],
  [
    'a submodule',
    'git config --global protocol.file.allow always; git submodule add "$R" sub; git -C sub config remote.origin.pushurl "$R"',
    `git submodule foreach ${PUSH}`,
  ],
])('a push through %s fails, while fetch works and the user can still push', async ([, setup, push], context) => {
  const { box, sh, branches } = withRemote(context);
  await sh(setup);
  const env = await pushBlockEnv(box.project, box.env);
  expect((await sh(push, env)).stderr).toMatch(/overtime blocks pushes|invalid value for 'push.gpgsign'/);
  expect(branches()).toBe('');
  expect((await sh('git fetch origin; git pull origin main; git remote -v; git submodule update', env)).exitCode).toBe(
    0,
  );
  await sh(push);
  expect(branches()).toContain('night');
});

test('over HTTP, a fetch reaches the server and a push to the same pushurl does not', async (context) => {
  const { box, sh } = withRemote(context);
  const asked = [];
  const server = createServer((request, response) => {
    asked.push(request.url);
    response.writeHead(404).end();
  });
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  box.defer(() => server.close());
  const url = `http://127.0.0.1:${server.address().port}/r`;
  await sh(`git remote set-url origin ${url}; git config remote.origin.pushurl ${url}`);
  await sh(`${PUSH} || git fetch`, await pushBlockEnv(box.project, box.env));
  expect(asked).toEqual(['/r/info/refs?service=git-upload-pack']);
});

test("commit hooks and the user's own configuration variables keep working", async (context) => {
  const { box, sh } = withRemote(context);
  Object.assign(box.env, { GIT_CONFIG_COUNT: '1', GIT_CONFIG_KEY_0: 'user.name', GIT_CONFIG_VALUE_0: 'Mine' });
  box.write('.git/hooks/pre-commit', '#!/bin/sh\necho hook ran\n', 0o755);
  const result = await sh(
    'git commit -q --allow-empty -m x; git log -1 --format=%an',
    await pushBlockEnv(box.project, box.env),
  );
  expect([result.stderr, result.stdout]).toEqual(['hook ran', 'Mine']);
});

test('it works outside a repository and without git, and fails closed on a git that ignores it', async (context) => {
  const box = sandbox(context);
  expect(await pushBlockEnv(box.dir, box.env)).toMatchObject(await pushBlockEnv(box.dir, { PATH: box.bin }));
  await expect(pushBlockEnv(box.dir, { GIT_CONFIG_COUNT: 'x' })).rejects.toThrow('not a count');
  box.write(join(box.bin, 'git'), '#!/bin/sh\nexit 1\n', 0o755);
  await expect(pushBlockEnv(box.dir, box.env)).rejects.toThrow('git 2.31');
});

test("a test suite can push to a scratch repository, and from there to none of the user's", async (context) => {
  const { box, sh, branches } = withRemote(context);
  box.env.S = mkdtempSync('/tmp/scratch ');
  box.defer(() => rmSync(box.env.S, { recursive: true }));
  await sh('git init -q --bare ~/other.git; git worktree add -q "$S/linked"; ln -s "$R" "$S/link.git"');
  box.write('.git/hooks/pre-push', '#!/bin/sh\ngit push --no-verify "$R" HEAD:refs/heads/night\n', 0o755);
  const env = await pushBlockEnv(box.project, box.env);
  const suite = await sh(
    `git init -q --bare "$S/a.git"; git push -q "$S/a.git" main; git clone -q -b main "$R" "$S/work"; cd "$S/work"
    git push -q ../a HEAD:one; git -C "$S/work" -c a.b=push push -q "file://$S/a.git" HEAD:two
    git -C ../a.git branch --format='%(refname:short)'`,
    env,
  );
  expect([suite.stderr, suite.stdout]).toEqual(['', 'main\none\ntwo']);

  const real = [
    'origin',
    '"$R"',
    '"host:$R"',
    '../link.git',
    '../linked',
    '~/other.git',
    box.project,
    '--exec=git-receive-pack "$R"',
  ];
  for (const remote of real) {
    const { stderr } = await sh(`cd "$S/work"; git push ${remote} HEAD:refs/heads/night`, env);
    expect(stderr, remote).toContain('overtime blocks pushes');
  }
  expect(branches() + box.git('branch', '--list', 'night')).toBe('');
});
