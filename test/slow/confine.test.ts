import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { needConfiner } from '../confine/rig.ts';
import { bash, inSeconds, inTurn } from '../support/mock-api.ts';
import { needSandbox } from '../support/needs.ts';
import { DONE, night } from '../support/night.ts';

const flat = (text) => text.replace(/\s+/g, ' ');
const read = (...parts) => readFileSync(join(...parts), 'utf8');
/** A program's write, which the guard cannot foresee. */
const write = (box, name, path) => {
  box.write(`${name}.sh`, `echo ${name} > ${path}\n`);
  return bash(`sh ${name}.sh`);
};

async function schedule(world, answer, flags = [], when = 'now') {
  world.api.answer = () => ({});
  const { session_id: session } = await world.claude.print('Build the parser');
  world.api.answer = answer;
  const { stdout } = await world.box.cli(['schedule', when, '--session', session, ...flags], { reject: true });
  return { reply: flat(stdout), id: /as job (\w+)/.exec(stdout)[1] };
}

test("commands and subagents are confined, while hooks, MCP servers and the user's prefix work on", async (context) => {
  needConfiner(context);
  const world = await night(context, { homeName: "o'h me", env: { SHELL: '/bin/false' } });
  const { box } = world;
  const prefix = box.write('../prefix.sh', '#!/bin/sh\necho "$1" >>"$HOME/prefix.log"\nexec sh -c "$1"\n', 0o755);
  const settings = JSON.parse(read(box.claudeDir, 'settings.json'));
  settings.env = { CLAUDE_CODE_SHELL_PREFIX: prefix, CLAUDE_PROJECT_DIR: box.project };
  const hook = { type: 'command', command: 'echo "$OVERTIME_JOB" >~/hooked' };
  settings.hooks.PostToolUse = [...(settings.hooks.PostToolUse ?? []), { hooks: [hook] }];
  box.write(join(box.claudeDir, 'settings.json'), JSON.stringify(settings));
  const server = box.write('../server.sh', 'echo "$OVERTIME_JOB $1" >~/served');
  await box.run('claude', ['mcp', 'add', '--scope=user', 'notes', '--', 'sh', server, "it's $two words"]);
  box.write('../notes/todo.txt', 'mine');
  // A repository cannot widen the confinement by moving a cache.
  box.write('.claude/settings.json', JSON.stringify({ env: { CARGO_HOME: join(box.home, 'notes') } }));

  const main = inTurn(
    write(box, 'stray', '~/notes/todo.txt'),
    write(box, 'granted', '~/out/file'),
    write(box, 'state', '~/.local/state/overtime/stray'),
    bash('mkdir sub && cd sub'),
    bash('pwd > where && cd .. && git add -A && git commit -qm Work'),
    { tool: { name: 'Agent', input: { description: 'Help', prompt: 'Help', run_in_background: false } } },
    DONE,
  );
  const helper = inTurn(write(box, 'helper', '~/notes/helper.txt'), {});
  const answer = (request) => (request.subagent ? helper : main)();
  const { reply, id } = await schedule(world, answer, ['--writable', join(box.home, 'out')]);
  expect(reply).toContain('Writes are confined to the project, ~/out, temporary folders and tool caches.');
  expect(await world.ended(id)).toMatchObject({ state: 'done' });

  expect(read(box.home, 'notes/todo.txt')).toBe('mine');
  expect([join(box.home, 'notes/helper.txt'), join(box.state, 'stray')].filter(existsSync)).toEqual([]);
  expect(read(box.home, 'out/file')).toBe('granted\n');
  expect(read(box.project, 'sub/where')).toBe(`${box.project}/sub\n`);
  expect(read(box.home, 'hooked')).toBe(`${id}\n`);
  expect(read(box.home, 'served')).toBe(`${id} it's $two words\n`);
  expect(read(box.home, 'prefix.log')).toContain('sh stray.sh');
  for (const { system } of world.runs()) expect(system).toMatch(/Permission denied.*Do not work round it/);
  await expect.poll(() => existsSync(`/tmp/overtime-${id}`)).toBe(false);

  const { refusals } = await box.json(['report', id]);
  expect(refusals.map(({ input }) => input)).toEqual(['sh stray.sh', 'sh state.sh', 'sh helper.sh']);
  expect((await box.cli(['report', id])).stdout).toContain('By the confinement: --writable ~/notes would allow');
});

test('where the trial fails the job runs unconfined, and the reply, doctor and the report say so', async (context) => {
  const world = await night(context);
  const { box } = world;
  // It takes the profile and enforces nothing.
  box.write(
    join(box.bin, 'sandbox-exec'),
    '#!/bin/sh\nuntil [ "$1" = -p ]; do shift; done\nshift 2\nexec "$@"\n',
    0o755,
  );
  const { reply, id } = await schedule(world, inTurn(write(box, 'free', '~/file'), DONE));
  await world.ended(id);
  expect(read(box.home, 'file')).toBe('free\n');
  const said = 'Writes are not confined: sandbox-exec let a write outside the project through.';
  for (const text of [reply, (await box.cli(['doctor'])).stdout, (await box.cli(['report', id])).stdout]) {
    expect(flat(text)).toContain(said);
  }
  expect(world.runs()[0].system).not.toContain('confined');
});

test('a job that was said to be confined fails rather than run without, and --no-confine lifts it', async (context) => {
  needConfiner(context);
  const world = await night(context);
  const { box } = world;
  const answer = inTurn(write(box, 'free', '~/file'), DONE);
  const first = await schedule(world, answer, [], '2h');
  const broken = box.write(join(box.bin, 'sandbox-exec'), '#!/bin/sh\necho broken >&2; exit 1\n', 0o755);
  await box.cli(['start', first.id]);
  expect(await world.ended(first.id)).toMatchObject({
    state: 'failed',
    reason: expect.stringMatching(/no longer be confined \(broken\)/),
  });
  expect(world.runs()).toEqual([]);

  rmSync(broken);
  await expect(schedule(world, answer, ['--writable', 'README.md'])).rejects.toThrow(/README.md is not a folder/);
  const second = await schedule(world, answer, ['--no-confine']);
  expect(second.reply).toContain('Writes are not confined: you turned that off.');
  await world.ended(second.id);
  expect(read(box.home, 'file')).toBe('free\n');
});

test('--sandbox can write to the caches and to --writable folders, and nowhere else', async (context) => {
  needSandbox(context);
  const world = await night(context);
  const { box } = world;
  const targets = { cache: '.cache/file', granted: 'out/file', stray: 'file' };
  const writes = Object.entries(targets).map(([name, path]) => write(box, name, `~/${path}`));
  await world.run(inTurn(...writes, DONE), ['--sandbox', '--writable', join(box.home, 'out')]);
  expect(Object.values(targets).filter((path) => existsSync(join(box.home, path)))).toEqual([
    '.cache/file',
    'out/file',
  ]);
});

test("inside a sandbox that the user's own settings turn on, commands still run", async (context) => {
  needSandbox(context);
  needConfiner(context);
  const world = await night(context);
  const { box } = world;
  box.write('.claude/settings.json', JSON.stringify({ sandbox: { enabled: true } }));
  await world.run(inTurn(write(box, 'inside', '"$(mktemp)" && mkdir made'), write(box, 'stray', '~/file'), DONE));
  expect([existsSync(join(box.project, 'made')), existsSync(join(box.home, 'file'))]).toEqual([true, false]);
});

test("an automatic job's notification names each protection that is not in force", async (context) => {
  const { box, claude, api, notifications } = await night(context, { projectName: '' });
  box.write(join(box.bin, 'sandbox-exec'), '#!/bin/sh\necho broken >&2; exit 1\n', 0o755);
  api.answer = () => ({ kind: 'five_hour', resetsAt: inSeconds(3600) });
  await (await claude.open()).submit('Tidy my notes');
  await expect.poll(notifications).toMatch(/^scheduled: .*cannot be undone.*Writes are not confined: broken/m);
});
