import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import fc from 'fast-check';
import { test } from 'vitest';
import { mishaps, SCHEDULERS } from '../support/mishaps.ts';
import { adder } from '../support/tasks.ts';

// scripts/faults.sh runs a hundred.
const COUNT = Number(process.env.FAULTS ?? 9);
const SEED = Number(process.env.FAULT_SEED ?? 1);

/** Keeps the step alive for a moment after its verdict, as a push to a phone would. */
const SLOW_NOTIFIER = 'echo "$OVERTIME_EVENT" >>"$HOME/../notifications"; sleep 0.3';

const hasEvent = (world, id, type) => world.events(id).some((event) => event.type === type);

const readProof = (world, id) => JSON.parse(readFileSync(world.jobFile(id, 'confinement.json'), 'utf8'));

/** The stages of a job's life, each with how to tell that it has begun and for about how many ms it lasts. */
const STAGES = {
  wait: { begun: () => true, lasts: 1000 },
  claim: { begun: (world, id) => world.record(id).phase.state === 'running', lasts: 300 },
  checkpoint: { begun: (world, id) => hasEvent(world, id, 'snapshot'), lasts: 400 },
  launch: { begun: (world, id) => hasEvent(world, id, 'run'), lasts: 150 },
  work: { begun: (world) => world.noted('start').length > 0, lasts: 400 },
  ending: { begun: (world) => world.noted('end').length > 0, lasts: 150 },
  check: { begun: (world) => world.noted('check').length > 0, lasts: 300 },
  cleanup: { begun: (world, id) => world.has(id, 'final'), lasts: 500 },
};

const draws = fc.sample(
  fc.noBias(
    fc.record({
      stage: fc.constantFrom(...Object.keys(STAGES)),
      percent: fc.nat(100),
      signal: fc.constantFrom('SIGKILL', 'SIGKILL', 'SIGKILL', 'SIGTERM'),
    }),
  ),
  { seed: SEED, numRuns: COUNT },
);

const faults = draws.map(({ stage, percent, signal }, index) => {
  const victim = ['step', 'manager', 'child'][Math.floor(index / 3) % 3];
  const moment = victim === 'child' ? 'work' : stage;
  return {
    number: index + 1,
    scheduler: SCHEDULERS[index % 3],
    victim,
    stage: moment,
    delay: Math.round((STAGES[moment].lasts * percent) / 100),
    signal: victim === 'manager' ? 'SIGKILL' : signal,
    claude: index % 7 === 1 ? 'real' : 'stand-in',
  };
});

test.concurrent.for(faults)(
  '$number: $signal to the $victim, $delay ms into $stage ($scheduler, $claude claude)',
  { timeout: 240_000 },
  async (fault, context) => {
    // A victim that has already gone is no test, so the blow comes earlier until it lands.
    for (const delay of [fault.delay, fault.delay / 4, 0, 0, 0])
      if (await survives({ ...fault, delay }, context)) return;
    throw new Error('The victim was never there.');
  },
);

async function survives({ scheduler, victim, stage, delay, signal, claude }, context) {
  const { expect } = context;
  const world = await mishaps(context, scheduler, {
    real: claude === 'real',
    checked: true,
    config: { notifyCommand: SLOW_NOTIFIER },
  });
  const { box } = world;
  box.write('README.md', '# Edited\n');
  box.write('draft.txt', 'Not yet committed\n');

  const id = await world.schedule('3s');
  await world.until(stage, () => STAGES[stage].begun(world, id));
  await sleep(delay);
  const landed = await world.kill(id, victim, signal);
  if (victim === 'manager') await world.revive();

  const verdict = await world.ended(id);
  expect(world.noted('overlap')).toEqual([]);
  expect(world.inhibitor.held()).toEqual([]);
  expect(readFileSync(join(box.project, 'draft.txt'), 'utf8')).toBe('Not yet committed\n');
  // Git itself, killed while it holds a lock, leaves one that only the user may delete. The verdict then names it.
  if (verdict.state !== 'done' && world.noted('start').length === 0 && /\.git\/\S+\.lock/.test(verdict.reason)) {
    await context.annotate(`${verdict.state}: ${verdict.reason}`);
    return landed;
  }
  expect(verdict).toEqual({ state: 'done', reason: 'All finished.' });
  expect(world.noted('passed')).toContain(id);
  expect(readProof(world, id)).toMatchObject({ holds: true });
  expect(world.record(id).run.attempts).toBeLessThanOrEqual(2);
  expect(world.notifications().match(/^finished/gm)?.length ?? 0).toBeLessThanOrEqual(1);
  expect(box.git('status', '--porcelain')).toBe('');
  expect(box.git('rev-list', '--count', 'HEAD')).toBe('2');
  return landed;
}

/** The moments of a queue of three, from the first task's work to the second's. */
const QUEUE_STAGES = {
  work: STAGES.work,
  ending: STAGES.ending,
  check: STAGES.check,
  handover: { begun: (world, [first]) => world.has(first, 'final'), lasts: 300 },
  arming: { begun: (world, [, second]) => !world.has(second, 'parked'), lasts: 150 },
  worktree: { begun: (world, [, second]) => world.record(second).branch.base, lasts: 150 },
};

const queueFaults = fc
  .sample(fc.noBias(fc.nat(100)), { seed: SEED, numRuns: Math.ceil(COUNT / 2) })
  .map((percent, index) => {
    const stages = Object.keys(QUEUE_STAGES);
    const stage = stages[(index + SEED) % stages.length];
    return {
      scheduler: SCHEDULERS[Math.floor(index / 2) % 3],
      victim: ['step', 'manager'][index % 2],
      stage,
      delay: Math.round((QUEUE_STAGES[stage].lasts * percent) / 100),
    };
  });

test.concurrent.for(queueFaults)(
  'a queue outlives its $victim, killed $delay ms into $stage ($scheduler)',
  { timeout: 240_000 },
  async ({ scheduler, victim, stage, delay }, context) => {
    const { expect } = context;
    const world = await mishaps(context, scheduler, { checked: true, config: { notifyCommand: SLOW_NOTIFIER } });
    const add = adder(world.box);
    world.hold(true);
    const ids = [await add('One', '--at', 'now'), await add('Two'), await add('Three')].map(({ id }) => id);
    world.hold(false);
    await world.until(stage, () => QUEUE_STAGES[stage].begun(world, ids));
    await sleep(delay);
    const killAll = async () => (await Promise.all(ids.map((id) => world.kill(id, victim)))).some(Boolean);
    if (victim === 'manager' && world.manager) await world.manager.crash();
    else await world.until('a victim', killAll);
    if (victim === 'manager') await world.revive();

    for (const id of ids) expect(await world.ended(id)).toEqual({ state: 'done', reason: 'All finished.' });
    expect([...new Set(world.noted('passed'))]).toEqual(ids);
    const starts = world.noted('start');
    expect(starts.filter((id, index) => id !== starts[index - 1])).toEqual(ids);
    // Only the attempt that was cut short is made again.
    expect(starts.length).toBeLessThanOrEqual(ids.length + 1);
    expect(world.noted('overlap')).toEqual([]);
    expect(world.inhibitor.held()).toEqual([]);
    expect(world.box.git('status', '--porcelain', '--branch')).toBe('## main');
  },
);
