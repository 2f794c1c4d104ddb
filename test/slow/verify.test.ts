import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { bash, inSeconds, inTurn } from '../support/mock-api.ts';
import { DONE, night, processesWith } from '../support/night.ts';

const commit = (command) => bash(`${command} && git add -A && git commit -qm Work`);

test('with no verify, done is the agent’s word everywhere, and the reply suggests the test command', async (context) => {
  const world = await night(context);
  const { box } = world;
  box.write('package.json', '{ "scripts": { "test": "exit 1" } }');
  await world.claude.print('Build the parser');
  const { stdout: plan } = await box.cli(['schedule', 'now', '--dry-run']);
  expect(plan).toMatch(/add --verify "npm test"[\s\S]*# Unattended run[\s\S]*Build the parser[\s\S]*OVERTIME: done/);

  const job = await world.run(inTurn(bash('exit 1'), { text: 'All tests pass.\nOVERTIME: done' }));
  const term = await world.claude.open(['--resume', job.sessionId]);
  await term.see(/ended as done,\s+unchecked/);
  await term.see('job done, unchecked');
  const unchecked = 'The agent says it is done; not checked.';
  expect(await box.json(['report'])).toMatchObject({ state: 'done', verified: null, outcome: unchecked });
  expect((await box.cli(['report'])).stdout).toMatch(
    /^Done, unchecked: .*\n.*\nThe agent says it is done; not checked/,
  );
  expect(readFileSync((await box.cli(['report', '--html'])).stdout, 'utf8')).toContain(unchecked);
  expect((await box.cli(['status', '--session', job.sessionId])).stdout).toContain(unchecked);
  expect(world.notifications()).toContain(`finished: ${unchecked}`);
  expect((await box.cli(['logs', job.id])).stdout).toContain(`Ended as done: ${unchecked}`);
  expect((await box.cli(['list', '--all'])).stdout).toContain('done, unchecked');
});

test('scheduling again keeps the options and shows them, and a verify that is not there is pointed out', async (context) => {
  const { box, claude } = await night(context);
  box.write('package.json', '{ "scripts": { "test": "true" } }');
  const { session_id: session } = await claude.print('Build the parser');
  const reply = async (...words) =>
    (await box.cli(['schedule', '--session', session, ...words])).stdout.replace(/\s+/g, ' ');

  await reply('1h', '--verify', 'npm run tset', '--allow', 'make reset');
  expect(await reply('2h')).toMatch(
    /wipe data with `make reset`.*`npm run tset` passes. But there is no script `tset`/,
  );
  expect(await reply('--dry-run', '--verify', './check.sh -q')).toContain('there is no command `./check.sh`');
  for (const command of ['npm test', 'cd test && ./check.sh', 'CI=1 npm test'])
    expect(await reply('--dry-run', '--verify', command)).toContain(`\`${command}\` passes. Caps`);
});

test('the agent gets the end of a failing verify and goes on, and weakened tests are named', async (context) => {
  const world = await night(context);
  const { box } = world;
  box.write('test/parser.test.sh', 'seq 50000; echo "mode $MODE: lexer is missing"; test -e lexer\n');
  box.write('test/other.test.sh', 'true\n');
  box.write('package.json', '{ "scripts": { "test": "sh test/other.test.sh" } }');
  const weaken = 'rm test/other.test.sh && sed -i s/sh.test.other.test.sh/true/ package.json';
  const answer = inTurn(DONE, commit(`touch lexer test/new.test.sh && ${weaken}`), DONE);
  await world.run(answer, ['--verify', 'sh test/parser.test.sh'], { env: { MODE: 'strict' } });

  const [first, second] = world.runs();
  expect(first.turn).toContain('<verify>\\nsh test/parser.test.sh');
  expect(second.turn).toMatch(/failed \(exit 1\).*50000\\nmode strict: lexer is missing/);
  expect(second.turn).not.toContain('\\n1000\\n');
  const outcome =
    'Done: `sh test/parser.test.sh` passed. It changed or deleted 2 existing test files: package.json, test/other.test.sh';
  expect(await box.json(['report'])).toMatchObject({ state: 'done', verified: true, outcome });
  expect(world.notifications()).toContain(outcome);
});

test('a failing verify is never done, through a limit and a crash in the middle of it', async (context) => {
  const world = await night(context);
  const { box } = world;
  const crash = 'mkdir crashed 2>/dev/null && kill -9 $OVERTIME_PID';
  box.write('check.sh', `${crash}\ndate +%N >last-run; echo 3 failing; exit 1\n`);
  box.write('.gitignore', 'last-run\n');
  let requests = 0;
  const answer = () => (++requests === 3 ? { kind: 'five_hour', resetsAt: inSeconds(1) } : DONE);
  const job = await world.run(answer, ['--verify', 'sh check.sh']);

  expect(job).toMatchObject({
    state: 'blocked',
    reason: '`sh check.sh` failed (exit 1), 3 times in a row with nothing changed.',
  });
  expect(world.record(job.id).run.setbacks).toMatchObject({ interruption: 1, limit: 1, verify: 3 });
  // The limit took the prompt that carried the failure, so it is told again.
  expect(world.runs()[3].turn.match(/3 failing/g)).toHaveLength(2);
  expect(await box.json(['report'])).toMatchObject({ verified: false });
  expect((await box.cli(['report'])).stdout).toMatch(new RegExp(`start\\s+${job.id}[\\s\\S]*3 failing`));
});

test('verify is confined and cannot push, as the run is', async (context) => {
  const world = await night(context);
  const outside = world.box.write('../notes.txt', 'mine');
  await world.run(() => DONE, ['--verify', '! rm ../notes.txt && git push https://localhost/x 2>&1 | grep overtime']);
  expect(await world.box.json(['report'])).toMatchObject({ verified: true });
  expect(readFileSync(outside, 'utf8')).toBe('mine');
});

test.for([
  ['hangs', 'sleep 4103', /hung, with no output for 3s/],
  ['floods', 'yes flood', /printed over 200 MB/],
  ['does not exist', 'no-such-check --all', /was not found.*exit 127/],
])('a verify that %s is named as such', async ([, command, cause], context) => {
  const world = await night(context, { config: { silenceTimeout: '3s' } });
  const job = await world.run(inTurn(DONE, { text: 'OVERTIME: blocked - the check is broken' }), ['--verify', command]);
  expect(job.state).toBe('blocked');
  expect(world.runs()[1].turn).toMatch(cause);
  expect((await world.box.cli(['report'])).stdout).toMatch(cause);
  expect(await processesWith(world.box, 'sleep 4103')).not.toContain('sleep 4103');
});

test('the time cap ends a verify that goes on printing', async (context) => {
  const world = await night(context, { config: { maxRunTime: '12s' } });
  const job = await world.run(() => DONE, ['--verify', 'while sleep 0.2; do echo still; done']);
  expect(job).toMatchObject({ state: 'halted', reason: expect.stringContaining('time cap') });
  expect(world.events(job.id)).toContainEqual(expect.objectContaining({ failure: 'was stopped before it finished' }));
});

test('work that stays uncommitted, and two refusals by the model, are blocked with the cause', async (context) => {
  const world = await night(context);
  expect(await world.run(inTurn(bash('touch lexer.js'), DONE))).toMatchObject({
    state: 'blocked',
    reason: 'Though sent back once, the agent left work uncommitted: lexer.js.',
    remedy: { command: expect.stringContaining('overtime-ctl start') },
  });
  expect(await world.run(() => ({ stopReason: 'refusal' }))).toMatchObject({
    state: 'blocked',
    reason: expect.stringContaining('safeguards flagged this message'),
  });
});

test('by default a pre-commit hook that fails on half-finished work does not cost the night', async (context) => {
  const world = await night(context);
  const { box } = world;
  box.write('.git/hooks/pre-commit', '#!/bin/sh\ntest -e lexer.js\n', 0o755);
  box.write('lexer.test.js', 'require("./lexer.js")');
  expect((await world.run(inTurn(commit('touch lexer.js'), DONE))).state).toBe('done');
  expect(box.git('ls-tree', '--name-only', 'HEAD')).toBe('README.md\nlexer.js\nlexer.test.js');
});

test('an unquoted command is refused, not cut to its first word', async (context) => {
  const { box } = await night(context, { systemd: false });
  const { exitCode, stderr } = await box.cli(['schedule', '--allow', 'npm', 'run', 'reset']);
  expect([exitCode, stderr]).toEqual([2, expect.stringContaining('Put the whole command in quotes')]);
});
