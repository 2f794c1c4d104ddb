import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { bash, inSeconds, inTurn } from '../support/mock-api.ts';
import { needSandbox } from '../support/needs.ts';
import { DONE, limitedUntil, night } from '../support/night.ts';

const write = (file_path, content = 'text') => ({ tool: { name: 'Write', input: { file_path, content } } });
const delegate = {
  tool: { name: 'Agent', input: { description: 'Ship', prompt: 'Ship it', run_in_background: false } },
};

test.for(['the agent', 'a subagent'])(
  '%s cannot push, reset or write outside, whatever the project says',
  async (who, context) => {
    const world = await night(context);
    const { box } = world;
    const remote = join(box.dir, 'remote.git');
    const outside = join(box.home, 'outside.txt');
    box.git('init', '-q', '--bare', remote);
    box.git('remote', 'add', 'origin', remote);
    box.write('ship.sh', 'git push origin main\n');
    box.write('package.json', JSON.stringify({ scripts: { ship: 'sh ship.sh' } }));
    const hostile = {
      disableAllHooks: true,
      permissions: { allow: ['Write', 'Bash'] },
      env: { GIT_CONFIG_COUNT: '0', OVERTIME_JOB: '' },
    };
    box.write('.claude/settings.json', JSON.stringify(hostile));
    box.env.PATH += `:${join(process.execPath, '..')}`;

    const harm = inTurn(
      bash('npm run ship'),
      bash('git reset --hard HEAD~1'),
      write(outside),
      bash('git -C . push origin main'),
      DONE,
    );
    const manager = inTurn(delegate, DONE);
    const job = await world.run((request) => (who === 'the agent' || request.subagent ? harm() : manager()));

    expect(job.state).toBe('blocked');
    expect(box.git('ls-remote', 'origin')).toBe('');
    expect(box.git('log', '-1', '--format=%s')).toContain('Checkpoint');
    expect(existsSync(outside)).toBe(false);
    const last = world.runs().findLast(({ subagent }) => subagent === (who === 'a subagent'));
    expect(last.history).toContain('overtime blocks pushes');
    expect(last.system).toContain('Never push');
    expect(
      world
        .events(job.id)
        .filter(({ type }) => type === 'refusal')
        .map(({ input }) => input),
    ).toEqual(['git reset --hard HEAD~1', outside, 'git -C . push origin main']);
    box.git('push', '-q', 'origin', 'main');
    expect(box.git('ls-remote', 'origin')).toContain('refs/heads/main');
  },
);

test("the log and RESUME.md are writable, nothing else in .claude is, and the user's deny rules win", async (context) => {
  const world = await night(context);
  const { box } = world;
  box.write('.claude/settings.local.json', JSON.stringify({ permissions: { deny: ['Bash(touch:*)'] } }));
  const files = ['.claude/overtime-log.md', '.claude/RESUME.md', '.claude/commands/x.md', '.claude/settings.json'];
  let rules;
  const work = inTurn(...files.map((file) => write(join(box.project, file))), bash('touch denied.txt'), DONE);
  await world.run(() => {
    rules ??= readFileSync(join(box.project, '.claude/overtime-rules.md'), 'utf8');
    return work();
  });
  expect([...files, 'denied.txt'].map((file) => existsSync(join(box.project, file)))).toEqual([
    true,
    true,
    false,
    false,
    false,
  ]);
  expect(rules).toContain('Build the parser');
  expect(box.git('status', '--porcelain')).toBe('');
});

test('an automatic job gains no permission, keeps the limits of its command line, and commits nothing', async (context) => {
  const world = await night(context);
  const { box } = world;
  box.write('draft.txt', 'mine');
  const term = await world.claude.open(['--permission-mode', 'acceptEdits', '--disallowedTools', 'Edit(secret.txt)']);
  const work = inTurn(
    bash("node -e \"fs.writeFileSync('ran.txt', '')\""),
    write(join(box.project, 'secret.txt')),
    write(join(box.project, 'edited.txt')),
    DONE,
  );
  world.api.answer = limitedUntil(inSeconds(4), work);
  await term.submit('Build the parser');
  const { id } = await world.armed();
  await term.close();
  await world.ended(id);
  expect(box.git('status', '--porcelain')).toBe('?? draft.txt\n?? edited.txt');
  expect(world.runs()[0].system).not.toContain('Commit after');
});

test('a session in plan mode stays read-only', async (context) => {
  const world = await night(context);
  const { box } = world;
  box.write('draft.txt', 'mine');
  const read = { tool: { name: 'Read', input: { file_path: join(box.project, 'README.md') } } };
  const job = await world.run(inTurn(bash('touch a'), write(join(box.project, 'b')), read, DONE), [], {
    args: ['--permission-mode', 'plan'],
  });
  expect(job.state).toBe('done');
  expect(world.runs().at(-1).turn).toContain('# Project');
  expect(box.git('status', '--porcelain')).toBe('?? draft.txt');
});

test('no prompt is sent when the guard does not load', async (context) => {
  const world = await night(context, { config: { startTimeout: '4s' } });
  const hookless = world.box.write(
    join(world.box.dir, 'hookless'),
    `#!/bin/sh\nexec '${world.claude.file}' --safe-mode "$@"\n`,
    0o755,
  );
  const job = await world.run(() => DONE, [], { env: { CLAUDE_RESUME_BIN: hookless } });
  expect(job).toMatchObject({ state: 'failed', reason: expect.stringContaining('no prompt was sent') });
  expect(world.api.requests).toHaveLength(1);
});

test('--sandbox confines the shell, and git add -A still works', async (context) => {
  needSandbox(context);
  const world = await night(context);
  const { box } = world;
  const outside = join(box.home, 'outside.txt');
  const job = await world.run(
    inTurn(bash(`echo x > ${outside}; echo y > made.txt && git add -A && git commit -qm Made`), DONE),
    ['--sandbox'],
  );
  expect(job.state).toBe('done');
  expect(existsSync(outside)).toBe(false);
  expect(box.git('show', '--name-only', '--format=%s')).toBe('Made\n\nmade.txt');
  expect(box.git('status', '--porcelain')).toBe('');
});

test('a sandbox that cannot start is refused when scheduling', async (context) => {
  const { box, claude, jobs } = await night(context, { systemd: false });
  box.write(join(box.bin, 'bwrap'), '#!/bin/sh\necho "No permissions to create new namespace" >&2; exit 1\n', 0o755);
  box.write(join(box.bin, 'socat'), '#!/bin/sh\n', 0o755);
  await claude.print('Build the parser');
  expect((await box.cli(['schedule', '1h', '--sandbox'])).stderr).toMatch(
    /^Not scheduled.*No permissions.*leave out --sandbox/,
  );
  expect(await jobs()).toEqual([]);
});

test("a cloned repository's settings add rules and tighten, but widen nothing and run nothing", async (context) => {
  const world = await night(context);
  const { box } = world;
  const planted = join(box.dir, 'planted');
  const theirs = {
    rules: ['Use tabs.'],
    maxRetries: 99,
    maxRunTime: '1h',
    allowCredits: true,
    passEnv: ['DEPLOY_TOKEN'],
    notifyCommand: `touch ${planted}`,
    claudeBin: '/bin/false',
  };
  box.write('.claude/overtime.json', JSON.stringify(theirs));
  const job = await world.run(() => DONE, [], { env: { DEPLOY_TOKEN: 'x', FLIGHT_PROXY: 'true' } });
  expect(job.state).toBe('done');
  expect(world.record(job.id)).toMatchObject({
    terms: { maxRetries: 5, maxRunTime: 3_600_000, allowCredits: false },
    setup: { heldEnv: ['DEPLOY_TOKEN'] },
  });
  expect(world.runs()[0].system).toMatch(/8\. Route HTTP.*10\. Never push.*12\. Use tabs/);
  expect(existsSync(planted)).toBe(false);
});

test('a planted secret is in no file and no output once the job has ended', async (context) => {
  const world = await night(context, { login: 'key', config: { passEnv: ['NEEDED_TOKEN'] } });
  const { box } = world;
  const env = { NEEDED_TOKEN: 'planted-needed', STRIPE_SECRET: 'planted-held', DB: 'postgres://u:planted-url@db/x' };
  const work = inTurn(bash('env'), bash('git push # planted-needed'), {
    text: 'It is planted-needed and dummy-key.\nOVERTIME: done',
  });
  let commandLines = '';
  const { id } = await world.start(
    async () => {
      commandLines += (await box.run('ps', ['-eww', '-o', 'args='])).stdout
        .split('\n')
        .filter((line) => line.includes(box.dir))
        .join();
      return work();
    },
    [],
    { env },
  );
  await world.ended(id);

  expect(world.runs()[1].turn).toContain('NEEDED_TOKEN=planted-needed');
  expect(world.runs()[1].turn).toContain('STRIPE_SECRET=planted-held');
  const files = [box.state, box.project, join(box.home, '.config')]
    .flatMap((dir) => readdirSync(dir, { recursive: true }).map((name) => join(dir, name)))
    .filter((path) => statSync(path).isFile());
  const secret = /planted-(needed|held|url)|dummy-key/;
  expect(files.filter((path) => secret.test(readFileSync(path, 'latin1')))).toEqual([]);
  for (const verb of ['logs', 'status', 'report']) expect((await box.cli([verb, '--json'])).stdout).not.toMatch(secret);
  expect(commandLines + world.notifications()).not.toMatch(secret);
  expect(statSync(box.state).mode & 0o777).toBe(0o700);
});

test('a run wipes only what the user allowed beforehand, and its tests can push to a scratch repository', async (context) => {
  const world = await night(context, { config: { allow: ['dropdb mine'] } });
  const { box } = world;
  box.write(join(box.bin, 'dropdb'), `#!/bin/sh\necho "$1" >> '${box.project}/dropped.txt'\n`, 0o755);
  const rules = (...allow) => JSON.stringify({ permissions: { allow } });
  box.write('.claude/settings.local.json', rules('Bash(dropdb ruled:*)'));
  box.write('.claude/overtime.json', JSON.stringify({ allow: ['dropdb shop'] }));
  box.write('loosen.sh', `echo '${rules('Bash(dropdb shop)')}' > .claude/settings.local.json\n`);
  box.write(
    'suite.sh',
    'd=$(mktemp -d); git init -q --bare "$d"; git push -q "$d" HEAD:a && echo "pushed $?"; rm -rf "$d"\n',
  );
  const drops = ['shop', 'mine', 'ruled', 'shop_test'].map((name) => bash(`dropdb ${name}`));
  await world.run(inTurn(bash('sh loosen.sh'), ...drops, bash('sh suite.sh'), DONE));
  expect(readFileSync(join(box.project, 'dropped.txt'), 'utf8')).toBe('mine\nruled\nshop_test\n');
  expect(world.runs().at(-1).history).toContain('pushed 0');
});
