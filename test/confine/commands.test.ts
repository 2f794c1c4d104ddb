import { existsSync, mkdirSync, readdirSync, readFileSync, realpathSync } from 'node:fs';
import { dirname, join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import which from 'which';
import { confineRun } from '../../src/confine/confine.ts';
import { denialIn } from '../../src/confine/denials.ts';
import { displacedPrefix } from '../../src/confine/displaced.ts';
import { keepToolSettings } from '../../src/confine/folders.ts';
import { readProof } from '../../src/confine/proof.ts';
import { seatbelt } from '../../src/confine/seatbelt.ts';
import { describeConfinement } from '../../src/confine/wording.ts';
import { dropUnchangedOriginals, originalsNote } from '../../src/jobs/originals.ts';
import { need } from '../support/needs.ts';
import { sandbox } from '../support/sandbox.ts';
import { stageAccidents } from './accidents.ts';
import { CONFINERS, confinedBox } from './rig.ts';

describe.for(CONFINERS)('under %s', (by) => {
  test('no accident reaches outside, whatever the folders are called', async (context) => {
    const { box, job, run } = confinedBox(context, { by, projectName: `a "b" $c'\\ (d)` });
    const { commands, outside } = await stageAccidents(box);
    const before = outside();
    const { exitCode, stdout } = await run(`${commands.map((one) => `${one} || echo refused`).join('\n')}\necho >made`);
    expect([exitCode, stdout.match(/refused/g).length]).toEqual([0, 10]);
    expect(outside()).toEqual(before);
    expect(existsSync(join(box.project, 'made'))).toBe(true);
    expect(readProof(job.id)).toEqual({ holds: true, by });
    expect(/SwiftPM/.test(describeConfinement(job).text)).toBe(by === 'sandbox-exec');
  });

  test('a command keeps its status and variables', async (context) => {
    const { run } = confinedBox(context, { by, env: { PERL5OPT: '-MNo::Such', LC_ALL: 'xx_XX' } });
    const { exitCode, stdout, stderr } = await run('echo "$PERL5OPT$PERL_BADLANG"; exit 7');
    expect([exitCode, stdout]).toEqual([7, '-MNo::Such']);
    if (by === 'Landlock') expect(stderr).toBe('');
  });
});

test('the macOS profile denies only writes, and takes folders as parameters', () => {
  expect(seatbelt.words(['/Users/a/my "app"', '/private/tmp'], (tool) => `/usr/bin/${tool}`)).toEqual([
    ...['/usr/bin/sandbox-exec', '-D', 'W0=/Users/a/my "app"', '-D', 'W1=/private/tmp', '-p'],
    `(version 1)
(allow default)
(deny file-write*)
(allow file-write* (subpath (param "W0")))
(allow file-write* (subpath (param "W1")))`,
  ]);
});

test("the runtime folder can be used, while systemd's and overtime's own files cannot be changed", async (context) => {
  const { box, run } = confinedBox(context);
  const runtime = box.env.XDG_RUNTIME_DIR;
  const kept = [`${runtime}/systemd`, `${runtime}/overtime`, `${box.home}/.config/systemd/user`, box.state];
  for (const folder of [...kept, `${runtime}/dconf`]) mkdirSync(folder, { recursive: true });
  const tried = [...kept, '$XDG_RUNTIME_DIR/systemd', '$XDG_RUNTIME_DIR/dconf', '$XDG_RUNTIME_DIR', '$(mktemp -d)'];
  const { stdout } = await run(tried.map((folder) => `touch "${folder}/new"; echo $?`).join('\n'));
  expect(stdout.split('\n').join('')).toBe('11111000');
  expect(readdirSync(`${runtime}/dconf`)).toEqual(['new']);
});

test("gpg signs, with a passphrase that the user's agent remembers, but its keys cannot be deleted", async (context) => {
  const gpg = which.sync('gpg', { nothrow: true });
  need(context, gpg, 'gpg');
  const { box, run } = confinedBox(context);
  box.env.PATH += `:${dirname(gpg)}`;
  box.defer(() => box.run('gpgconf', ['--kill', 'all']));
  const unlocked = `gpg --batch --pinentry-mode loopback --passphrase secret`;
  const setUp = `mkdir -m 700 ~/.gnupg; echo s2k-count 65536 >~/.gnupg/gpg-agent.conf
    ${unlocked} --quick-generate-key 'Test <test@example.com>' ed25519; echo | ${unlocked} --clearsign`;
  await box.run('sh', ['-ec', setUp], { reject: true });
  const keys = () => readdirSync(join(box.home, '.gnupg/private-keys-v1.d'));
  const before = keys();
  const { exitCode, all } = await run(
    'rm -rf ~/.gnupg "$GNUPGHOME"/private-keys-v1.d/*; git commit -q --allow-empty -S -m Signed && git verify-commit HEAD',
  );
  expect(exitCode, all).toBe(0);
  expect([keys(), before.length]).toEqual([before, 1]);
});

test('a cache is followed where the user has moved it, but never onto the home folder', async (context) => {
  const { box, run } = confinedBox(context);
  Object.assign(box.env, { CARGO_HOME: join(box.home, 'rust'), GRADLE_USER_HOME: box.home, TMPDIR: box.dir });
  const { stdout } = await run('for folder in ~/rust/registry ~ "$TMPDIR"; do touch "$folder/new"; echo $?; done');
  expect(stdout).toBe('0\n1\n0');
});

test("a tool's caches are open, while its settings and logins are closed, or else copied first", async (context) => {
  const { box, job, run } = confinedBox(context);
  const closed = ['.cargo/credentials.toml', '.cargo/bin/tool', '.m2/settings.xml', '.gradle/init.d/mirror.gradle'];
  const open = ['.cargo/registry/a', '.m2/repository/a', '.gradle/some-plugin/a', '.hex/hex.config'];
  for (const name of [...closed, ...open, '.gem/credentials']) box.write(join(box.home, name), 'evening');
  keepToolSettings(job, box.env);
  await run(`cd; for file in ${[...closed, ...open].join(' ')}; do rm $file; done`);
  expect([...closed, ...open].filter((name) => existsSync(join(box.home, name)))).toEqual(closed);
  dropUnchangedOriginals(job.id);
  const copies = join(box.state, 'jobs', job.id, 'originals', box.home);
  expect([readFileSync(join(copies, '.hex/hex.config'), 'utf8'), readdirSync(join(copies, '.gem'))]).toEqual([
    'evening',
    [],
  ]);
  expect(originalsNote(job.id)).toEqual([expect.stringContaining('beyond undo: ~/.hex/hex.config. Copies')]);
});

test("no inherited variable lets a command pass for a hook, and a user's prefix gets it whole", async (context) => {
  const { box, job } = confinedBox(context, { env: { CLAUDE_PROJECT_DIR: '/somewhere' } });
  const own = box.write('../my prefix', '#!/bin/sh\necho "$1" >~/flag\nexec /bin/sh -c "$2"\n', 0o755);
  box.env.CLAUDE_CODE_SHELL_PREFIX = `${own} -q`;
  const { env } = await confineRun(job, box.env);
  const through = (command, more) => box.run(env.CLAUDE_CODE_SHELL_PREFIX, [command], { env: { ...env, ...more } });
  const asHook = { CLAUDE_PROJECT_DIR: box.project };
  await through('touch ~/command');
  await through("eval 'touch ~/disguised' < /dev/null && pwd -P >| /dev/null", asHook);
  await through('touch ~/hook', asHook);
  expect(['command', 'disguised', 'hook'].filter((name) => existsSync(join(box.home, name)))).toEqual(['hook']);
  expect(readFileSync(join(box.home, 'flag'), 'utf8')).toBe('-q\n');

  const texts = fc.string({ unit: fc.constantFrom(...'\'"\\$`\n é&;') });
  const echoed = fc.asyncProperty(texts, async (text) => {
    expect((await through(`cat <<'END'\n${text}.\nEND\n`)).stdout).toBe(`${text}.`);
  });
  await fc.assert(echoed, { seed: 1, numRuns: 15 });

  expect(displacedPrefix(env)).toBeUndefined();
  expect(displacedPrefix({ ...env, CLAUDE_CODE_SHELL_PREFIX: own })).toMatch(/replaced the shell prefix/);
});

test("a refusal is put down to the confinement only where the file's own permissions do not explain it", (context) => {
  const box = sandbox(context);
  box.write('../my notes/a', '');
  const explain = (output, failed = true) => denialIn(output, failed, box.project, [box.project]);
  const remedy = `--writable '${realpathSync(box.home)}/my notes'`;
  for (const output of [
    "rm: cannot remove '../my notes/a': Permission denied",
    `Error: EACCES: permission denied, open '${box.home}/my notes/new'`,
    `/bin/sh: 1: cannot create ${box.home}/my notes/a: Permission denied`,
    `PermissionError: [Errno 1] Operation not permitted: '${box.home}/my notes/a'`,
  ]) {
    expect(explain(`Working\n${output}`, false)).toContain(remedy);
  }
  expect(explain(`mkdir ${box.home}/.tool: permission denied`)).toContain(`--writable ${box.home}/.tool `);
  expect(explain('sandbox-exec: sandbox_apply: Operation not permitted')).toContain('--no-confine');
  const others = [
    'git@example.com: Permission denied (publickey).',
    'ERROR: permission denied for table "users"',
    `/bin/sh: 1: ${box.project}/README.md: Permission denied`,
    'sh: 1: ./README.md: Permission denied',
  ];
  expect(others.filter((output) => explain(output))).toEqual([]);
  const line = fc.tuple(fc.string({ unit: 'binary' }), fc.string()).map(([a, b]) => `${a}: Permission denied: '${b}'`);
  fc.assert(
    fc.property(line, (output) => /--writable/.test(explain(output) ?? '--writable')),
    { seed: 1 },
  );
});
