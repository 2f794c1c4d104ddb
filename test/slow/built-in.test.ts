import { expect, test } from 'vitest';
import { inSeconds } from '../support/mock-api.ts';
import { DONE, isRun, limitedUntil, night } from '../support/night.ts';

// Claude Code continues by itself up to about two minutes after the reset.
const BUILT_IN = 170_000;

test.concurrent('limit, terminal left open: the built-in resumes, and overtime only keeps the machine awake', {
  timeout: 240_000,
}, async (context) => {
  const world = await night(context);
  const term = await world.claude.open();
  world.api.answer = limitedUntil(inSeconds(8), () => ({ text: 'Continued by itself.' }));
  await term.submit('Build the parser');
  const { id } = await world.armed();
  await context.expect.poll(() => world.record(id).phase.why).toBe('Claude Code will continue by itself');
  expect(world.inhibitor.held()).toHaveLength(1);
  await term.see('Continued by itself', BUILT_IN);
  expect((await world.ended(id)).state).toBe('superseded');
  expect(world.runs()).toEqual([]);
  expect(world.api.requests).toHaveLength(2);
});

test.concurrent("after a run that the user asked for, the built-in's prompt is stopped", {
  timeout: 240_000,
}, async (context) => {
  const world = await night(context);
  const term = await world.claude.open();
  await term.submit('Build the parser');
  await term.see('Mock reply');
  await term.submit('/overtime 20s');
  const { id } = await world.armed();
  world.api.answer = limitedUntil(inSeconds(8), () => DONE);
  await term.submit('Now the lexer');
  await term.see('automatically');
  expect((await world.ended(id)).state).toBe('done');
  await term.see('overtime carried this conversation on', BUILT_IN);
  expect(world.api.requests.filter((request) => !isRun(request))).toHaveLength(2);
  await term.submit('good morning');
  await term.see('Your prompt was not sent');
});

test.concurrent('with the default buffer, a closed terminal resumes 30 s after the reset', {
  timeout: 240_000,
}, async (context) => {
  const world = await night(context, { config: { buffer: undefined } });
  const term = await world.claude.open();
  const resetsAt = inSeconds(45);
  world.api.answer = limitedUntil(resetsAt, () => DONE);
  await term.submit('Build the parser');
  const { id, dueAt } = await world.armed();
  await term.close();
  expect(Date.parse(dueAt)).toBe(resetsAt * 1000 + 30_000);
  expect((await world.ended(id, 150_000)).state).toBe('done');
  expect(world.runs()).toHaveLength(1);
  console.info(`First request ${world.runs()[0].at - resetsAt * 1000} ms after the reset.`);
});
