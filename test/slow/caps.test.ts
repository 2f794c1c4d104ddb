import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { bash, inSeconds, inTurn, unified } from '../support/mock-api.ts';
import { DONE, night } from '../support/night.ts';
import { webSearches } from '../support/spending.ts';

/** An agent that never finishes, at $0.40 a step. */
function endless() {
  let steps = 0;
  return () => ({ ...bash(`echo ${++steps} > steps.txt`), usage: { input_tokens: 0, output_tokens: 20_000 } });
}

test.for([
  ['$1', 3],
  ['50k', 4],
])('--budget %s halts an endless run and snapshots its work', async ([budget, most], context) => {
  const world = await night(context);
  const job = await world.run(endless(), ['--budget', budget]);
  expect(job).toMatchObject({ state: 'halted', reason: expect.stringMatching(/budget of (\$1|50k)/) });
  expect(world.runs().length).toBeGreaterThanOrEqual(3);
  expect(world.runs().length).toBeLessThanOrEqual(most);
  expect(world.events(job.id).at(-1).type).toBe('snapshot');
  expect(world.notifications()).toContain('needs-you: Halted: Its budget');
});

test('an API key is capped by default, across attempts', async (context) => {
  const world = await night(context, { login: 'key', config: { apiBudget: '$1' } });
  const work = endless();
  const job = await world.run((request) => (request.afterTool ? { text: 'OVERTIME: more to do' } : work()));
  expect(job).toMatchObject({ state: 'halted', reason: expect.stringContaining('budget of $1') });
  expect(world.record(job.id).run.attempts).toBe(3);
  expect(world.runs()[0].headers['x-api-key']).toBe('dummy-key');
});

test("a job keeps its session's budget", async (context) => {
  const world = await night(context);
  await world.claude.print('Build the parser');
  await world.box.cli(['budget', 'arm', '$1'], { reject: true });
  world.api.answer = endless();
  const job = await world.ended((await world.box.json(['schedule', 'now'])).id);
  expect(job).toMatchObject({ state: 'halted', reason: expect.stringContaining('$1 budget') });
  expect((await world.box.cli(['schedule', '1h'])).stderr).toContain('/budget-reset');
});

test('--until stops a run in the middle of a request', async (context) => {
  const world = await night(context);
  const job = await world.run(() => ({ hang: true }), ['--until', '8s']);
  expect(job).toMatchObject({ state: 'halted', reason: expect.stringContaining('--until') });
});

test('a wait that would pass the time cap ends the job instead', async (context) => {
  const world = await night(context);
  const job = await world.run(() => ({ kind: 'seven_day' }));
  expect(job).toMatchObject({ state: 'halted', reason: expect.stringMatching(/12h.*weekly limit/) });
});

test('--reserve leaves that much of the window', async (context) => {
  const world = await night(context);
  const work = endless();
  const job = await world.run(
    () => ({ ...work(), delayMs: 300, headers: unified({ '5h-utilization': 0.5 + world.runs().length * 0.125 }) }),
    ['--reserve', '20%'],
  );
  expect(job).toMatchObject({ state: 'halted', reason: expect.stringContaining('--reserve keeps 20%') });
  expect(world.runs().length).toBeLessThanOrEqual(4);
});

test('the loop fuse halts a run that repeats itself', async (context) => {
  const world = await night(context);
  const job = await world.run(() => bash('ls'));
  expect(job).toMatchObject({ state: 'halted', reason: expect.stringContaining('same call') });
  expect(world.runs()).toHaveLength(5);
});

test('two attempts that change nothing end the job', async (context) => {
  const world = await night(context);
  const job = await world.run(() => ({ text: 'Thinking.\nOVERTIME: more to do' }));
  expect(job).toMatchObject({ state: 'halted', reason: 'Two attempts in a row changed nothing.' });
  expect(world.runs()).toHaveLength(2);
});

test('a subscription session is not resumed on a key in the environment or the project', async (context) => {
  const world = await night(context);
  const { box } = world;
  await world.claude.print('Build the parser');
  box.write(
    '.claude/settings.json',
    JSON.stringify({ env: { ANTHROPIC_API_KEY: 'project-key' }, apiKeyHelper: 'echo helper-key' }),
  );
  world.api.answer = () => DONE;
  const { id } = await box.json(['schedule', 'now'], {
    env: { ANTHROPIC_API_KEY: 'dummy-key', ANTHROPIC_AUTH_TOKEN: 'shell-token' },
  });
  expect((await world.ended(id)).state).toBe('done');
  expect(world.runs()[0].headers).toMatchObject({ authorization: 'Bearer dummy-token' });
  expect(world.runs()[0].headers['x-api-key']).toBeUndefined();
});

test('a login that only the shell holds is refused when scheduling, with the fix', async (context) => {
  const { box, claude, manager, jobs } = await night(context);
  rmSync(join(box.claudeDir, '.credentials.json'));
  const term = await claude.open(undefined, { env: { CLAUDE_CODE_OAUTH_TOKEN: 'dummy' } });
  await term.submit('Build the parser');
  await term.see('Mock reply');
  await term.submit('/overtime 1h');
  await term.see(/Not scheduled.*no stored login[\s\S]*\/login/);
  expect(await jobs()).toEqual([]);
  expect(await manager.leftovers()).toEqual([]);
});

test('a run stops at the first reply paid from credits, and waits for the reset', async (context) => {
  const world = await night(context);
  const resetsAt = inSeconds(3600);
  const { id } = await world.start(() => ({ ...bash('sleep 5'), kind: 'using_credits', resetsAt }));
  await expect.poll(() => world.record(id).dueAt).toBe(resetsAt * 1000 + 1000);
  expect(world.runs()).toHaveLength(1);
  expect(readFileSync(world.jobFile(id, 'job.json'), 'utf8')).toContain('credits');
});

test('with allowCredits it goes on, under the dollar cap', async (context) => {
  const world = await night(context, { config: { allowCredits: true } });
  const job = await world.run(inTurn({ ...bash('ls'), kind: 'using_credits' }, { ...DONE, kind: 'using_credits' }));
  expect(job.state).toBe('done');
  expect(world.record(job.id).terms.budgets).toEqual([{ unit: 'usd', value: 50 }]);
});

test('web searches count towards the budget, across attempts', async (context) => {
  const world = await night(context);
  world.box.write('.claude/settings.json', JSON.stringify({ permissions: { allow: ['WebSearch'] } }));
  const [search, write] = [webSearches(0.4), endless()];
  const job = await world.run(
    (request) => {
      if (request.afterTool) return { text: 'OVERTIME: more to do' };
      const reply = search(request);
      return reply.tool ? { tools: [reply.tool, write().tool] } : reply;
    },
    ['--budget', '$1'],
  );
  expect(job).toMatchObject({ state: 'halted', reason: 'Its budget of $1 is spent.' });
  expect(world.record(job.id).run.attempts).toBe(3);
});

test('a cap in tokens stops a goal that keeps sending back an agent who says it is done', async (context) => {
  const world = await night(context);
  const { box, api } = world;
  api.answer = () => ({ kind: '529' });
  await world.claude.print('/goal all tests pass');
  api.answerSide = () => ({ text: JSON.stringify({ ok: world.runs().length > 8, reason: 'Not yet' }) });
  api.answer = () => ({ ...DONE, usage: { input_tokens: 0, output_tokens: 20_000 } });
  const job = await world.ended((await box.json(['schedule', 'now', '--budget', '50k'])).id);
  expect(job).toMatchObject({ state: 'halted', reason: expect.stringContaining('budget of 50k') });
  expect(world.runs().length).toBeLessThanOrEqual(4);
});

test('a job whose last reply reaches the cap is done, even after it was sent back to commit', async (context) => {
  const world = await night(context);
  const replies = [bash('echo x > made.txt'), DONE, bash('git add -A && git commit -qm Make'), DONE];
  const paid = replies.map((reply) => ({ ...reply, usage: { input_tokens: 0, output_tokens: 15_000 } }));
  expect(await world.run(inTurn(...paid), ['--budget', '50k'])).toMatchObject({ state: 'done' });
  expect(world.runs()).toHaveLength(4);
});
