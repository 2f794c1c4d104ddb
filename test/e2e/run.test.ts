import { existsSync, mkdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { bash, inTurn } from '../support/mock-api.ts';
import { DONE, night, processesWith } from '../support/night.ts';

test('the checkpoint leaves secrets out, every third commit shows the task, and the run ends clean', async (context) => {
  const world = await night(context);
  const { box } = world;
  box.write('draft.js', 'mine');
  box.write('.env', 'KEY=1');
  const commit = (name) => bash(`touch ${name} && git add ${name} && git commit -qm ${name}`);
  const job = await world.run(inTurn(commit('a'), commit('b'), commit('c'), bash('touch d'), DONE, commit('d'), DONE), [
    '--task',
    'Only the lexer',
  ]);

  expect(job).toMatchObject({ state: 'done', task: 'Only the lexer' });
  expect(box.git('log', '--format=%s').split('\n')).toEqual([
    'd',
    'c',
    'b',
    'a',
    'Checkpoint before an unattended run',
    'Start',
  ]);
  expect(box.git('status', '--porcelain')).toBe('?? .env');
  expect(world.runs().map(({ turn }) => /made 3 commits.*Only the lexer/.test(turn))).toEqual([
    false,
    false,
    false,
    true,
    false,
    false,
    false,
  ]);
  expect(world.runs()[5].turn).toMatch(/these are uncommitted: d\./);
  expect(world.runs()[0].system).not.toContain('Flight');
});

test.for([
  ['stop', 'blocked', 0],
  ['cleanup-and-exit', 'failed', 0],
  ['warn-and-continue', 'done', 1],
])(
  'when a commit hook refuses the checkpoint, %s ends as %s and loses nothing',
  async ([choice, state, requests], context) => {
    const world = await night(context);
    const { box } = world;
    box.write('.git/hooks/pre-commit', '#!/bin/sh\necho "lint says no" >&2; exit 1\n', 0o755);
    box.write('staged.js', 'a');
    box.git('add', 'staged.js');
    box.write('loose.js', 'b');
    const job = await world.run(() => DONE, ['--on-failure', choice]);
    expect(job.state).toBe(state);
    expect(world.runs()).toHaveLength(requests);
    expect(requests ? world.runs()[0].turn : job.reason).toContain('lint says no');
    expect(box.git('status', '--porcelain')).toBe('A  staged.js\n?? loose.js');
  },
);

test('the run has the goal, the added folders and the CLAUDE_CONFIG_DIR of its session', async (context) => {
  const world = await night(context, { claudeDirName: 'my claude' });
  const { box, api } = world;
  const extra = join(box.home, 'shared lib');
  mkdirSync(extra);
  api.answer = inTurn({}, { kind: '529' });
  const { session_id: session } = await world.claude.print('Look around', ['--add-dir', extra]);
  await world.claude.print('/goal all tests pass', ['--resume', session, '--add-dir', extra]);
  api.answerSide = () => ({ text: '{"ok":true,"reason":"met"}' });
  api.answer = inTurn({ tool: { name: 'Write', input: { file_path: join(extra, 'x.txt'), content: 'x' } } }, DONE);
  const job = await world.ended((await box.json(['schedule', 'now'])).id);
  expect(job).toMatchObject({ state: 'done', task: 'all tests pass' });
  expect(existsSync(join(extra, 'x.txt'))).toBe(true);
  expect(existsSync(join(box.home, '.claude'))).toBe(false);
});

test('outside git there is a snapshot but no checkpoint, and the job runs', async (context) => {
  const world = await night(context);
  rmSync(join(world.box.project, '.git'), { recursive: true });
  await world.claude.print('Build the parser');
  world.api.answer = inTurn(bash('echo x > made.txt'), DONE);
  expect((await world.box.cli(['schedule', 'now'])).stdout).toContain('snapshot your work.');
  expect((await world.ended((await world.armed()).id)).state).toBe('done');
  expect(readFileSync(join(world.box.project, 'made.txt'), 'utf8')).toBe('x\n');
});

test("the agent's verdict, or the lack of one, decides the outcome", { timeout: 180_000 }, async (context) => {
  const world = await night(context);
  const outcome = async (...replies) => {
    const { id, state, reason } = await world.run(inTurn(...replies));
    return [state, reason, world.record(id).run.attempts];
  };
  expect(await outcome({ text: '**OVERTIME: blocked** - which database?' })).toEqual(['blocked', 'which database?', 1]);
  expect(await outcome({ text: 'It all works now.' }, DONE)).toEqual(['done', 'All finished.', 2]);
  expect(world.runs().at(-1).turn).toContain('did not say whether the task is done');
  expect(await outcome({ text: 'It all works now.' })).toEqual([
    'blocked',
    'Though sent back once, the agent did not say whether it is done.',
    2,
  ]);
  expect(await outcome(bash('sudo ls'), { text: 'I could not.' })).toEqual([
    'blocked',
    'It changed nothing, and was denied Bash(sudo ls).',
    1,
  ]);
  expect(await outcome({ text: 'No response requested.' })).toEqual([
    'failed',
    expect.stringContaining('empty reply'),
    2,
  ]);
});

test('a claude that never prints ends as failed', async (context) => {
  const world = await night(context, { config: { startTimeout: '2s' } });
  const script = `#!/bin/sh\n[ "$1" = -p ] && exec sleep 4101\nexec '${world.claude.file}' "$@"\n`;
  const mute = world.box.write(join(world.box.dir, 'mute'), script, 0o755);
  const job = await world.run(() => DONE, [], { env: { CLAUDE_RESUME_BIN: mute } });
  expect(job).toMatchObject({ state: 'failed', reason: expect.stringContaining('gave no output') });
  expect(await processesWith(world.box, 'sleep 4101')).toEqual([]);
});

test('a hang is tried once more, then fails', async (context) => {
  const world = await night(context, { config: { silenceTimeout: '3s' } });
  const job = await world.run(() => ({ hang: true }));
  expect(job).toMatchObject({ state: 'failed', reason: expect.stringContaining('hung') });
  expect(world.record(job.id).run.attempts).toBe(2);
});

test('a background command does not outlive the result, but a background subagent is waited for', async (context) => {
  const world = await night(context, { config: { exitTimeout: '1s' } });
  const helper = { name: 'Agent', input: { description: 'Slow', prompt: 'Take your time', run_in_background: true } };
  const start = inTurn({ tools: [bash('sleep 4102', { run_in_background: true }).tool, helper] }, { text: 'Waiting.' });
  const job = await world.run(({ subagent, turn }) => {
    if (subagent) return { delayMs: 3000 };
    return turn.includes('<task-notification>') ? DONE : start();
  });
  expect(job).toMatchObject({ state: 'done', reason: 'All finished.' });
  expect(await processesWith(world.box, 'sleep 4102')).toEqual([]);
});

test('logs -f follows a run to its end, with control codes made harmless', async (context) => {
  const world = await night(context);
  const { id } = await world.start(
    inTurn({ ...bash('echo from-the-shell'), text: 'Red \x1b[31malert', delayMs: 1000 }, DONE),
  );
  const { stdout } = await world.box.cli(['logs', '-f', id]);
  expect(stdout).toMatch(
    /Red ␛\[31malert\n.* \$ echo from-the-shell\n.* < from-the-shell\n[\s\S]*Ended as done: The agent says it is done; not checked\.$/,
  );
  expect(await world.box.json(['logs'])).toContainEqual(expect.objectContaining({ type: 'call', tool: 'Bash' }));
});
