import { expect, test } from 'vitest';
import { inSeconds } from '../support/mock-api.ts';
import { DONE, isRun, night } from '../support/night.ts';
import { dueAt, models, NEXT_MONTH, spendCap } from '../support/stops.ts';

test('a background session that hits a limit is resumed, with no tool that it was denied', async (context) => {
  const world = await night(context);
  const { box, claude, api } = world;
  box.defer(() => box.run(claude.file, ['daemon', 'stop', '--any']));
  // Once the service is up, a session is given to a spare process, whose own arguments say nothing.
  await box.run(claude.file, ['--bg', 'Say hello'], { reject: true });
  await expect.poll(() => api.requests.length).toBe(1);
  expect(api.requests[0].body.tools.map(({ name }) => name)).toContain('Write');
  api.answer = (request) => (isRun(request) ? DONE : { kind: 'five_hour', resetsAt: inSeconds(3) });
  await box.run(claude.file, ['--bg', 'Build the parser', '--disallowedTools', 'Write'], { reject: true });
  const job = await world.ended((await world.armed()).id);
  expect(job).toMatchObject({ state: 'done', origin: 'automatic', task: 'Build the parser' });
  expect(world.runs()).toHaveLength(1);
  expect(world.runs()[0].body.tools.map(({ name }) => name)).not.toContain('Write');
});

test('a spend banner waits for the full window behind it, and says what the job cannot do', async (context) => {
  const world = await night(context);
  const term = await world.claude.open();
  const resetsAt = inSeconds(3600);
  world.api.answer = () => spendCap(resetsAt);
  await term.submit('Build the parser');
  await term.see('monthly spend limit');
  expect((await world.armed()).dueAt).toBe(dueAt(resetsAt));
  await expect
    .poll(world.notifications)
    .toMatch(/^scheduled: You hit the 5-hour limit.*cannot run commands.*\/overtime.*autoPermissions full/m);
});

test('a run waits for the window behind a spend banner, and is blocked if none is full', async (context) => {
  const world = await night(context);
  let resetsAt = 0;
  const job = await world.run(() => {
    if (resetsAt) return spendCap(inSeconds(3600), 0.1);
    resetsAt = inSeconds(3);
    return spendCap(resetsAt, 1, NEXT_MONTH);
  });
  expect(world.runs()).toHaveLength(2);
  expect(world.runs()[1].at).toBeGreaterThan(resetsAt * 1000);
  expect(job).toMatchObject({ state: 'blocked', reason: expect.stringContaining('spend limit') });
});

test("another provider's limit is waited out, in a session and in a run", async (context) => {
  const world = await night(context, { login: 'key' });
  const limit = (resetsAt) => {
    const time = new Date(resetsAt * 1000).toISOString().slice(0, 19).replace('T', ' ');
    return { kind: '429', text: `[1308][Usage limit reached for 5 hour. Your limit will reset at ${time}][a1b2]` };
  };
  const term = await world.claude.open();
  const late = inSeconds(3 * 3600);
  let soon = 0;
  world.api.answer = (request) => {
    soon ||= inSeconds(3);
    return limit(isRun(request) ? late : soon);
  };
  await term.submit('Build the parser');
  const { id } = await world.armed();
  await expect.poll(() => world.record(id).dueAt).toBe(late * 1000 + 1000);
  expect(world.runs()[0].at).toBeGreaterThan(soon * 1000);
  expect(world.record(id).run).toMatchObject({ attempts: 1, setbacks: { limit: 1, outage: 0 } });
});

test('an outage that outlasts the retries gets a job, which backs off until it has passed', async (context) => {
  const world = await night(context);
  const term = await world.claude.open();
  world.api.answer = () => (world.runs().length > 2 ? DONE : { kind: '529' });
  await term.submit('Build the parser');
  const job = await world.ended((await world.armed()).id);
  expect(job).toMatchObject({ state: 'done', origin: 'automatic' });
  expect(world.record(job.id).run.attempts).toBe(2);
  expect(world.notifications()).toMatch(/^scheduled: An API outage stopped the session/);
});

test('at a per-model limit the session goes on at once with the fallback model', async (context) => {
  const world = await night(context, { config: { fallbackModel: 'sonnet' } });
  const term = await world.claude.open();
  world.api.answer = ({ body }) =>
    body.model.includes('opus') ? { kind: 'seven_day_opus', resetsAt: inSeconds(7200) } : DONE;
  await term.submit('Build the parser');
  const job = await world.ended((await world.armed()).id);
  expect([job.state, models(world)]).toEqual(['done', ['sonnet']]);
  expect(world.notifications()).toContain('It goes on now with sonnet.');
  expect((await world.box.cli(['report', job.id])).stdout).toContain('fallback model, sonnet');
});
