import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { bash, inSeconds, inTurn } from '../support/mock-api.ts';
import { DONE, isRun, night } from '../support/night.ts';

const AUTO = { args: ['--permission-mode', 'auto'] };
const make = (name, check) => ({
  ...bash(`node -e "fs.writeFileSync('${name}', '')" && git add ${name} && git commit -qm ${name}`),
  check,
});
const made = ({ box }, name) => existsSync(join(box.project, name));

/** A limit strikes in the terminal, which is then closed with nothing typed. */
async function automaticNight(world, args, answer) {
  const term = await world.claude.open(args);
  world.api.answer = (request) => (isRun(request) ? answer(request) : { kind: 'five_hour', resetsAt: inSeconds(4) });
  await term.submit('Build the parser');
  const { id } = await world.armed();
  await term.close();
  return world.ended(id, 80_000);
}

test('plain claude gets a night in auto mode: allowed work runs, and a denial is reported with its reason', async (context) => {
  const world = await night(context);
  const job = await automaticNight(world, [], inTurn(make('a'), make('b', 'deny'), make('c', 'rate_limited'), DONE));
  expect(job).toMatchObject({ state: 'done', origin: 'automatic' });
  expect(job.outcome).toBe('The agent says it is done; not checked. It was refused 2 calls on the way.');
  expect(['a', 'b', 'c'].map((name) => made(world, name))).toEqual([true, false, false]);
  expect((await world.box.json(['report'])).refusals).toMatchObject([
    { by: 'auto-mode', reason: '[Mock Denial]' },
    { by: 'no-check' },
  ]);
  expect((await world.box.cli(['report'])).stdout).toContain("By auto mode's check: [Mock Denial]");
});

test('a job that was asked for keeps the check beside the guard, and no answer from it is an outage', async (context) => {
  const world = await night(context);
  const more = { text: 'OVERTIME: more to do' };
  const answer = inTurn(make('a', 'deny'), bash('git push'), make('b', 'rate_limited'), more, make('b'), DONE);
  const job = await world.run(answer, [], AUTO);
  expect(job.state).toBe('done');
  expect([made(world, 'a'), made(world, 'b')]).toEqual([false, true]);
  expect(world.events(job.id).flatMap(({ by }) => by ?? [])).toEqual(['auto-mode', 'guard', 'no-check']);
  expect(world.events(job.id)).toContainEqual(
    expect.objectContaining({ type: 'wait', why: "auto mode's check did not answer" }),
  );
});

test('where auto mode is unavailable the job gets shell and edits, but never after a denial', async (context) => {
  const world = await night(context);
  const disable = () =>
    world.box.write(
      join(world.box.project, '.claude/settings.local.json'),
      '{ "permissions": { "disableAutoMode": "disable" } }',
    );
  const write = { tool: { name: 'Write', input: { file_path: join(world.box.project, 'c'), content: '' } } };
  const twoAttempts = (first, ...second) => {
    const answer = inTurn(first, { text: 'OVERTIME: more to do' }, ...second, DONE);
    world.box.write('.claude/settings.local.json', '{}');
    const disabling = (request) => {
      disable();
      return answer(request);
    };
    return world.run(disabling, [], AUTO);
  };

  const job = await twoAttempts(make('a'), write, make('b'), bash('git add c && git commit -qm c'));
  expect([job.state, made(world, 'b'), made(world, 'c')]).toEqual(['done', true, true]);
  expect((await world.box.cli(['logs', job.id])).stdout).toContain('Auto mode was unavailable');

  const { id } = await twoAttempts(make('d', 'deny'), make('d'));
  expect(world.events(id).flatMap(({ by }) => by ?? [])).toEqual(['auto-mode', 'approval']);
  expect(made(world, 'd')).toBe(false);
});

test('a gateway that drops the check blocks the job, with the remedy', async (context) => {
  const world = await night(context);
  const job = await world.run(inTurn(make('a', 'none'), { ...DONE, check: 'none' }), [], AUTO);
  expect(job).toMatchObject({ state: 'blocked', reason: expect.stringContaining('Shift-Tab') });
});

test('in acceptEdits an automatic job that cannot test or commit is blocked, with the remedy', async (context) => {
  const world = await night(context);
  const write = { tool: { name: 'Write', input: { file_path: join(world.box.project, 'a'), content: '' } } };
  const job = await automaticNight(world, undefined, inTurn(write, bash('npm test'), { text: 'I wrote it.' }));
  expect(job).toMatchObject({ state: 'blocked', reason: expect.stringMatching(/denied Bash\(npm test\).*\/overtime/) });
  expect(world.notifications()).toMatch(/scheduled: .*cannot run commands, test or commit.*needs-you: /s);

  world.api.answer = inTurn(bash('git add a && git commit -qm a'), DONE);
  const term = await world.claude.open(['--resume', job.runSessionId]);
  await term.submit(/Type (.*) to allow/.exec(job.reason)[1]);
  await expect.poll(world.jobs).toHaveLength(2);
  expect(await world.ended((await world.jobs())[1].id)).toMatchObject({ state: 'done' });
});

test('in auto mode, an ask rule that the agent did without does not block an automatic job', async (context) => {
  const world = await night(context);
  world.box.write('.claude/settings.local.json', '{ "permissions": { "ask": ["Bash(rmdir:*)"] } }');
  const job = await automaticNight(world, [], inTurn(bash('rmdir old'), make('a'), DONE));
  expect(job).toMatchObject({ state: 'done', outcome: expect.stringContaining('refused 1 call') });
});

test('a job in plan mode says that it only planned, and names at bedtime what leaving that mode brings', async (context) => {
  const world = await night(context, { config: { autoPermissions: 'full' } });
  world.box.write('.claude/overtime.json', '{ "verify": "touch ran" }');
  const job = await world.run(() => DONE, [], { args: ['--permission-mode', 'plan'] });
  expect([job.outcome, made(world, 'ran')]).toEqual([expect.stringContaining('Nothing was built'), false]);
  const { stdout } = await world.box.cli(['schedule', '1h', '--dry-run', '--session', job.sessionId]);
  expect(stdout).toMatch(/leaves plan mode, only\s+once\s+`touch\s+ran`/);

  const later = await world.box.json(['schedule', '1h', '--session', job.sessionId]);
  world.api.answer = () => ({});
  await world.claude.print('Go ahead', ['--resume', job.sessionId, '--permission-mode', 'default']);
  world.api.answer = inTurn(make('a'), DONE);
  await world.box.cli(['start', later.id]);
  expect(stdout.replace(/\s+/g, ' ')).toContain('If it leaves that mode: edit and run shell commands.');
  expect(await world.ended(later.id)).toMatchObject({ outcome: 'Done: `touch ran` passed.' });
  expect(made(world, 'a')).toBe(true);
});

test('autoPermissions full gives an automatic job what /overtime gives, but never a repository’s verify', async (context) => {
  const world = await night(context, { config: { autoPermissions: 'full' } });
  world.box.write('.claude/overtime.json', '{ "verify": "touch ran" }');
  const job = await automaticNight(world, undefined, inTurn(make('a'), DONE));
  expect([job.state, made(world, 'a'), made(world, 'ran')]).toEqual(['done', true, false]);
  expect(world.box.git('log', '--format=%s')).toBe('a\nCheckpoint before an unattended run\nStart');
  const { stdout } = await world.box.cli(['schedule', '1h', '--dry-run']);
  expect(stdout).toContain('only once `touch ran` passes');
});
