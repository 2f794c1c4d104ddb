import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { bash, inSeconds, inTurn } from '../support/mock-api.ts';
import { DONE, isRun, limitedUntil, night } from '../support/night.ts';

test('/overtime before the limit, terminal left open: one agent works, and /resume shows the night', async (context) => {
  const world = await night(context);
  const { claude, api } = world;
  const term = await claude.open();
  await term.submit('Build the parser');
  await term.see('Mock reply');
  await term.submit('/overtime');
  await term.see('/overtime cancel');
  const { id } = await world.armed();

  let release;
  const held = new Promise((resolve) => {
    release = () => resolve({ text: 'The parser is finished.\nOVERTIME: done' });
  });
  const resetsAt = inSeconds(6);
  api.answer = limitedUntil(resetsAt, (request) => (isRun(request) ? held : { text: 'Good morning.' }));
  await term.submit('Now add error recovery');
  await expect.poll(() => world.record(id).dueAt).toBe(resetsAt * 1000 + 1000);
  await world.box.cli(['start', id]);
  await expect.poll(world.runs).toHaveLength(1);
  expect(world.runs()[0].system).toContain('Now add error recovery');

  const attended = () => api.requests.filter((request) => !isRun(request));
  const before = attended().length;
  await term.submit('are you there');
  await term.see('carrying this conversation on in the background');
  release();
  const job = await world.ended(id);
  expect(job.state).toBe('done');

  await term.submit('good morning');
  await term.see(`/resume ${job.runSessionId}`);
  expect(attended()).toHaveLength(before);
  await term.submit(`/resume ${job.runSessionId}`);
  await term.see('OVERTIME: done');
  await term.submit('what next');
  await term.see('Good morning.');
  expect(attended().at(-1).history).toContain('The parser is finished');
});

test('after the run, the second prompt in the old terminal goes through', async (context) => {
  const world = await night(context);
  world.api.answer = (request) => (isRun(request) ? DONE : { text: `Answer ${world.api.requests.length}` });
  const term = await world.claude.open();
  await term.submit('Build the parser');
  await term.see('Answer 1');
  await term.submit('/overtime now');
  await world.ended((await world.armed()).id);
  await term.submit('first try');
  await term.see('Your prompt was not sent');
  await term.submit('second try');
  await term.see('Answer 3');
});

test('a turn left at a permission prompt is stopped at its next tool, and /overtime cancel works', async (context) => {
  const world = await night(context);
  const { box, api } = world;
  const turn = inTurn(bash('node -e "1"'), bash('touch second-agent.txt'), {});
  api.answer = (request) => (isRun(request) ? { hang: true } : turn());
  const term = await world.claude.open();
  await term.submit('Build the parser');
  await term.see('Do you want');
  const { id } = await box.json(['schedule', 'now']);
  await expect.poll(world.runs).toHaveLength(1);
  term.press('\r');
  await term.see('carrying this conversation on');
  expect(existsSync(join(box.project, 'second-agent.txt'))).toBe(false);
  await term.submit('/overtime cancel');
  await term.see('Its work so far is kept');
  expect((await world.ended(id)).state).toBe('cancelled');
  await term.submit('Never mind that');
  await expect.poll(() => api.requests.at(-1).history).toContain('Never mind that');
});

test('a busy session is watched, and resumed once it stops', async (context) => {
  const world = await night(context);
  let release;
  const held = new Promise((resolve) => {
    release = resolve;
  });
  world.api.answer = (request) => (isRun(request) ? DONE : held);
  const term = await world.claude.open();
  await term.submit('Build the parser');
  await expect.poll(async () => (await world.box.cli(['schedule', '--task', 'Parse', '--dry-run'])).exitCode).toBe(0);
  const { id } = await world.box.json(['schedule', 'now', '--task', 'Parse']);
  await expect.poll(() => world.record(id).phase).toMatchObject({ state: 'watching', why: 'the session is working' });
  expect(world.inhibitor.held()).toHaveLength(1);
  expect(world.runs()).toEqual([]);
  release({});
  expect((await world.ended(id)).state).toBe('done');
});

test('a job does not run on another branch, and start runs it there on request', async (context) => {
  const world = await night(context);
  const { box } = world;
  await world.claude.print('Build the parser');
  world.api.answer = () => DONE;
  const { id } = await box.json(['schedule', '1h']);
  box.git('switch', '-qc', 'hotfix');
  await box.cli(['start', id]);
  expect(await world.ended(id)).toMatchObject({
    state: 'blocked',
    reason: expect.stringMatching(/on main.*on hotfix/),
  });
  expect(world.runs()).toEqual([]);
  const again = await box.json(['start', id]);
  expect((await world.ended(again.id)).state).toBe('done');
});

test('a terminal opened during a run in place does not hide the night when it exits', async (context) => {
  const world = await night(context);
  let release;
  const held = new Promise((resolve) => {
    release = () => resolve({ text: 'Written at night.\nOVERTIME: done' });
  });
  const { id, sessionId } = await world.start((request) => (isRun(request) ? held : {}));
  await expect.poll(world.runs).toHaveLength(1);
  const term = await world.claude.open(['--resume', sessionId]);
  await term.submit('are you there');
  await term.see('carrying this conversation on');
  release();
  await world.ended(id);
  await term.submit('/exit');
  await term.exited;
  await world.claude.print('What happened?', ['--resume', sessionId]);
  expect(world.api.requests.at(-1).history).toContain('Written at night');
});
