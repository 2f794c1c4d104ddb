import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { bash, inSeconds, inTurn, unified } from '../support/mock-api.ts';
import { DONE, isRun, limitedUntil, night } from '../support/night.ts';

const snapshots = (box) => {
  const folder = join(box.project, '.claude/limit-snapshots');
  return existsSync(folder) ? readdirSync(folder).filter((name) => name.endsWith('.patch')) : [];
};
const handled = (box) =>
  readdirSync(join(box.state, 'sessions')).some((id) => existsSync(join(box.state, 'sessions', id, 'limit.json')));

test('limit, terminal closed at once, nothing typed: the work is saved and resumes once', async (context) => {
  const world = await night(context);
  const { box, claude, api } = world;
  box.write('README.md', 'half done\n');
  const term = await claude.open(['--permission-mode', 'acceptEdits', '--model', 'sonnet', '--effort', 'high']);
  const resetsAt = inSeconds(8);
  api.answer = limitedUntil(resetsAt, () => DONE);
  await term.submit('Build the parser');
  await term.see("You've hit your 5-hour limit");
  await term.close();

  const job = await world.ended((await world.armed()).id);
  expect(job).toMatchObject({
    state: 'done',
    origin: 'automatic',
    dueAt: new Date(resetsAt * 1000 + 1000).toISOString(),
  });
  expect(await world.jobs()).toHaveLength(1);
  expect(world.runs()).toHaveLength(1);
  const [{ body, history }] = world.runs();
  expect(body.model).toContain('sonnet');
  expect(JSON.stringify(body)).toContain('"effort":"high"');
  expect(history).toContain('Build the parser');
  expect(readFileSync(join(box.project, '.claude/limit-snapshots', snapshots(box)[0]), 'utf8')).toContain('+half done');
  expect(box.git('status', '--porcelain')).toBe(' M README.md');
  expect(world.notifications()).toMatch(/^scheduled: You hit the 5-hour limit/);

  const morning = await claude.open();
  await morning.see('a report is waiting');
});

test('a weekly limit with its menu open resumes in a copy and presses nothing', async (context) => {
  const world = await night(context);
  const { box, claude, api } = world;
  // With the built-in wait off, the menu opens even for a reset that is seconds away.
  const settings = join(box.claudeDir, 'settings.json');
  box.write(
    settings,
    JSON.stringify({ ...JSON.parse(readFileSync(settings, 'utf8')), autoContinueAtUsageLimit: false }),
  );
  const term = await claude.open();
  api.answer = limitedUntil(inSeconds(8), () => DONE, 'seven_day');
  await term.submit('Build the parser');
  await term.see('Stop and wait for limit to reset');

  const job = await world.ended((await world.armed()).id);
  expect(job.state).toBe('done');
  expect(job.runSessionId).not.toBe(job.sessionId);
  expect(world.runs()).toHaveLength(1);
  expect(term.screen()).toContain('Stop and wait for limit to reset');
});

test('a limit days away is scheduled for its reset, without holding the machine awake', async (context) => {
  const world = await night(context);
  const resetsAt = inSeconds(3 * 86_400);
  world.api.answer = () => ({ kind: 'seven_day_opus', resetsAt });
  const term = await world.claude.open();
  await term.submit('Build the parser');
  expect(Date.parse((await world.armed()).dueAt)).toBe(resetsAt * 1000 + 1000);
  await expect.poll(async () => (await world.box.json(['status'])).awake).toMatchObject({ held: false, why: 'early' });
});

test('the user resuming by hand first supersedes the job', async (context) => {
  const world = await night(context);
  const term = await world.claude.open();
  world.api.answer = inTurn({ kind: 'five_hour', resetsAt: inSeconds(10) }, { text: 'Resumed by hand.' });
  await term.submit('Build the parser');
  const { id } = await world.armed();
  await term.submit('please carry on');
  await term.see('Resumed by hand');
  expect((await world.ended(id)).state).toBe('superseded');
  expect(world.runs()).toEqual([]);
});

test('/clear during the wait calls the automatic job off', async (context) => {
  const world = await night(context);
  const term = await world.claude.open();
  world.api.answer = limitedUntil(inSeconds(8), () => DONE);
  await term.submit('Build the parser');
  const { id } = await world.armed();
  await term.see('automatically');
  await term.submit('/clear');
  expect((await world.ended(id)).state).toBe('cancelled');
  expect(world.runs()).toEqual([]);
});

test('a command typed during the built-in wait says who resumes now, and overtime does', async (context) => {
  const world = await night(context);
  const term = await world.claude.open();
  world.api.answer = limitedUntil(inSeconds(10), () => DONE);
  await term.submit('Build the parser');
  const { id } = await world.armed();
  await term.see('automatically');
  await term.submit('/overtime status');
  await term.see('overtime will resume the session instead');
  expect((await world.ended(id)).state).toBe('done');
});

test('a job that was cancelled stays cancelled when the terminal closes', async (context) => {
  const world = await night(context);
  const term = await world.claude.open();
  world.api.answer = () => ({ kind: 'five_hour' });
  await term.submit('Build the parser');
  await world.armed();
  await expect.poll(() => handled(world.box)).toBe(true);
  await term.submit('/overtime cancel');
  await term.see('Nothing will resume this session now');
  await term.close();
  await world.quiet();
  expect((await world.jobs()).map(({ state }) => state)).toEqual(['cancelled']);
});

test("warnings, login errors and a script's limit create no job", async (context) => {
  const world = await night(context);
  const term = await world.claude.open();
  const cases = [
    ['warning', 'Mock reply'],
    ['401', 'Please run /login'],
  ];
  for (const [kind, shown] of cases) {
    world.api.answer = () => ({ kind });
    await term.submit(`Ask for a ${kind}`);
    await term.see(shown);
  }
  await term.close();
  world.api.answer = () => ({ kind: 'five_hour' });
  await world.claude.print('A script');
  await expect.poll(() => snapshots(world.box)).toHaveLength(1);
  await world.quiet();
  expect(await world.jobs()).toEqual([]);
});

test('three limits in a row are each waited out', async (context) => {
  const world = await night(context);
  const resets = [];
  const job = await world.run(() => {
    if (resets.length === 3) return DONE;
    resets.push(inSeconds(1));
    return { kind: 'five_hour', resetsAt: resets.at(-1) };
  });
  expect(job.state).toBe('done');
  expect(world.runs()).toHaveLength(4);
  for (const [index, reset] of resets.entries()) expect(world.runs()[index + 1].at).toBeGreaterThan(reset * 1000);
  expect(world.events(job.id).filter(({ type }) => type === 'limit')).toHaveLength(3);
});

test('one limit too many halts the job', async (context) => {
  const world = await night(context, { config: { maxRetries: 1 } });
  const job = await world.run(() => ({ kind: 'five_hour', resetsAt: inSeconds(1) }));
  expect(job).toMatchObject({ state: 'halted', reason: expect.stringContaining('1 further limit') });
  expect(world.runs()).toHaveLength(2);
});

test('an outage is retried without using up a limit, and a login error is not', async (context) => {
  const world = await night(context, { config: { maxRetries: 0 } });
  const recovered = await world.run(() => (world.runs().length <= 2 ? { kind: '529' } : DONE));
  expect(recovered.state).toBe('done');
  expect(world.record(recovered.id).run.attempts).toBe(2);
  const refused = await world.run(() => ({ kind: '401' }));
  expect(refused).toMatchObject({ state: 'blocked', reason: expect.stringContaining('log in') });
  expect(world.record(refused.id).run.attempts).toBe(1);
});

test('a run that is wound down before a limit is paused, not done', async (context) => {
  const world = await night(context);
  const resetsAt = inSeconds(3600);
  const { id } = await world.start(() => ({
    text: 'Wrapping up here.',
    resetsAt,
    headers: unified({ '5h-utilization': 0.99 }),
  }));
  await expect.poll(() => world.record(id).dueAt).toBe(resetsAt * 1000 + 1000);
  expect((await world.jobs())[0]).toMatchObject({ state: 'waiting', reason: expect.stringContaining('wound down') });
});

test("one job's limit makes the login's other jobs wait without a request", async (context) => {
  const world = await night(context);
  const { session_id: other } = await world.claude.print('Another task');
  const resetsAt = inSeconds(3600);
  const first = await world.start(() => ({ kind: 'five_hour', resetsAt }));
  await expect.poll(() => world.record(first.id).limit?.resetsAt).toBe(resetsAt * 1000);
  const second = await world.box.json(['schedule', 'now', '--session', other]);
  await expect.poll(() => world.record(second.id).dueAt).toBe(resetsAt * 1000 + 1000);
  expect(world.runs()).toHaveLength(1);
  expect(world.record(second.id).run).toBeUndefined();
});

test.for([
  ['a foreground', { CLAUDE_CODE_DISABLE_BACKGROUND_TASKS: '1' }],
  ['a background', {}],
])('when %s subagent hits the limit its parent is told, and the run reads RESUME.md', async ([, env], context) => {
  const world = await night(context);
  const { box, claude, api } = world;
  const term = await claude.open(undefined, { env });
  const limit = { kind: 'five_hour', resetsAt: inSeconds(10) };
  const parent = inTurn({ tool: { name: 'Agent', input: { description: 'Lexer', prompt: 'Write the lexer' } } }, {});
  const child = inTurn(bash('touch lexer.js'), limit);
  api.answer = (request) => {
    if (isRun(request)) return DONE;
    if (request.subagent) return child();
    return request.turn.includes('terminated early') ? limit : parent();
  };
  await term.submit('Build the parser');
  const { id } = await world.armed();
  await term.close();

  expect(api.requests.find(({ turn }) => turn.includes('terminated early')).turn).toMatch(
    /with SHAs.*RESUME\.md.*sequentially/,
  );
  expect(readFileSync(join(box.project, '.claude/RESUME.md'), 'utf8')).toContain('?? lexer.js');
  expect((await world.ended(id)).state).toBe('done');
  expect(await world.jobs()).toHaveLength(1);
  expect(world.runs()[0].turn).toContain('?? lexer.js');
});
