import { expect, test } from 'vitest';
import { DONE, isRun, night } from '../support/night.ts';
import { claimed, limitFor, prompted } from '../wrapper/rig.ts';

test('the automatic job leaves the resume to the wrapper', async (context) => {
  const world = await night(context, { systemd: false });
  limitFor(world.api, 8);
  const term = await prompted(world.box);
  const { id } = await world.armed();
  await term.see('Back at work.');
  expect(await world.ended(id)).toMatchObject({ state: 'superseded' });
  expect([world.api.requests.length, world.runs()]).toEqual([2, []]);
});

test('the job takes over when the terminal closes', async (context) => {
  const world = await night(context, { systemd: false });
  limitFor(world.api, 10);
  const term = await prompted(world.box);
  const { id } = await world.armed();
  world.api.answer = () => DONE;
  await term.close();
  expect(await world.ended(id)).toMatchObject({ state: 'done' });
  expect(world.api.requests.map(isRun)).toEqual([false, true]);
});

test('the wrapper yields to a job that the user asked for, and stays down once that is cancelled', async (context) => {
  const world = await night(context, { systemd: false });
  limitFor(world.api, 600);
  const term = await prompted(world.box);
  await world.armed();
  await term.see('overtime: will type');
  await term.submit('/overtime');
  await term.see(/overtime: not resuming: job \w+ will do it/);
  await term.submit('/overtime cancel');
  await term.see('overtime: not resuming: you cancelled the resume');
  expect(claimed(world.box)).toBe(false);
});

test('/overtime cancel stops a wrapper that has no job beside it', async (context) => {
  const world = await night(context, { systemd: false, config: { auto: false } });
  limitFor(world.api, 600);
  const term = await prompted(world.box);
  await term.see('overtime: will type');
  await term.submit('/overtime cancel');
  await term.see('overtime: not resuming: you cancelled the resume');
  expect(claimed(world.box)).toBe(false);
});
