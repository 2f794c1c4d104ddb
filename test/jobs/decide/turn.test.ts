import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { budgetReached, dollarCap } from '../../../src/jobs/decide/caps.ts';
import { decide } from '../../../src/jobs/decide/decide.ts';
import { nightAround, underCapsOf } from '../../../src/jobs/decide/night.ts';
import { aheadOf, inTurn, needsTimer, rivalOf } from '../../../src/jobs/decide/turn.ts';
import { HOUR, MINUTE } from '../../../src/system/clock.ts';
import { aJob, aRun, NOW } from '../../support/job.ts';

const task = (id, rank, { queue, ...rest } = {}) =>
  aJob({ id, queue: { night: 'n', at: NOW, rank, ...queue }, ...rest });
const running = { phase: { state: 'running', seenAt: NOW } };
const ahead = (job, ...others) => aheadOf(job, [job, ...others], NOW)?.id;
const calm = { wrapperWaits: false, windows: {}, branch: 'main', expectedBranch: 'main' };

describe('whose turn it is', () => {
  const [a, b] = [task('a', 1), task('b', 2)];

  test.each([
    ['the task that was given first', b, a, 'a'],
    ['one that waits out a limit', a, task('b', 2, { run: aRun(), dueAt: NOW + HOUR }), 'b'],
    ['a session that is due', a, aJob({ id: 's' }), 's'],
    ['a running task, for a session', aJob({ id: 's' }), task('a', 1, running), 'a'],
    ['the job that it follows', { ...a, follows: 'b' }, b, 'b'],
    ['not a task that is due later', b, task('a', 1, { queue: { at: NOW + HOUR } }), undefined],
    ['not a session that is due later', a, aJob({ id: 's', dueAt: NOW + HOUR }), undefined],
    ['not a session that lost its timer', a, aJob({ id: 's', dueAt: NOW - 2 * HOUR }), undefined],
    ['not a stopped task', b, { ...a, stopped: true }, undefined],
    ['not one that waits for another job', b, { ...a, follows: 's' }, undefined],
    ["not another login's", b, task('a', 1, { setup: { billing: 'key' } }), undefined],
  ])('%s', (_name, job, other, id) => expect(ahead(job, other)).toBe(id));

  test('a task keeps its timer behind one of another scheduler', () => {
    expect(needsTimer(b, [a, b], NOW)).toBe(false);
    expect(needsTimer(b, [{ ...a, scheduler: 'launchd' }, b], NOW)).toBe(true);
  });

  test('sessions of one work tree go in the order they were scheduled', () => {
    const [older, newer] = [aJob({ id: 'z', createdAt: 1 }), aJob({ id: 'y', createdAt: 2 })];
    expect([rivalOf(newer, [older], NOW)?.id, rivalOf(older, [newer], NOW)]).toEqual(['z', undefined]);
    expect(rivalOf(newer, [{ ...older, dueAt: NOW + MINUTE }], NOW)).toBeUndefined();
  });

  test('exactly one task is free to go, in the order that is listed', () => {
    const draws = fc.array(
      fc.record({
        rank: fc.integer({ min: -3, max: 3 }),
        hours: fc.integer({ min: -2, max: 2 }),
        after: fc.option(fc.nat()),
      }),
      { minLength: 1 },
    );
    const property = fc.property(draws, (drawn) => {
      let live = drawn.map(({ rank, hours, after }, index) => ({
        ...task(`t${index}`, rank, { queue: { at: NOW + hours * HOUR } }),
        follows: after === null || index === 0 ? undefined : `t${after % index}`,
      }));
      for (const { id } of inTurn(live, NOW)) {
        expect(live.filter((job) => !aheadOf(job, live, NOW)).map((job) => job.id)).toEqual([id]);
        live = live
          .filter((job) => job.id !== id)
          .map((job) => (job.follows === id ? { ...job, follows: undefined } : job));
      }
    });
    fc.assert(property, { seed: 1 });
  });
});

describe("the night's caps", () => {
  const full = { windows: { fiveHour: { percent: 85, resetsAt: NOW + HOUR } } };

  test.each([
    ['--until', { terms: { until: NOW } }, {}],
    ['--reserve', { terms: { reserve: 20 } }, full],
    ['the budget', {}, { fuse: "The night's budget is spent." }],
    ['a long sleep', { dueAt: NOW - 2 * HOUR }, {}],
  ])('%s ends a task that has begun, and keeps any other queued', (_name, job, seen) => {
    expect(decide(task('a', 1, job), { ...calm, ...seen }, NOW).do).toBe('stop');
    expect(decide(task('a', 1, { ...job, run: aRun() }), { ...calm, ...seen }, NOW).do).toBe('finish');
    expect(decide(task('a', 1, job), { ...calm, ...seen, outOfTurn: true }, NOW).do).toBe('queue');
  });

  test('the tightest holds for every task, unless it was over before the task was due', () => {
    const night = [NOW - HOUR, NOW + HOUR, NOW + 2 * HOUR].map((until, reserve) => aJob({ terms: { until, reserve } }));
    expect(underCapsOf(night, task('a', 1)).terms).toMatchObject({ until: NOW + HOUR, reserve: 2 });
  });

  test('a task may spend what the others have left', () => {
    const job = task('a', 1, {
      run: aRun(),
      queue: { budget: { unit: 'usd', value: 50 }, spent: { usd: 45, tokens: 0 } },
    });
    expect(dollarCap(job, { usd: 2, tokens: 0 }).left).toBe(3);
    expect(budgetReached(job, { usd: 5, tokens: 0 })).toMatch(/night's budget/);
  });

  test('a task for another day, or for after --until, begins a night of its own', () => {
    const queued = [task('a', 1, { terms: { until: NOW + 5 * HOUR } })];
    const nights = [1, 6, -24].map((hours) => nightAround(NOW + hours * HOUR, queued));
    expect(nights).toEqual(['n', undefined, undefined]);
  });
});
