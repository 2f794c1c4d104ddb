import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { decide } from '../../../src/jobs/decide/decide.ts';
import { HOUR, MINUTE, SECOND } from '../../../src/system/clock.ts';
import { aJob, aRun, NOW } from '../../support/job.ts';

const limit = { kind: 'session', at: NOW - 4 * HOUR, resetsAt: NOW - 30 * SECOND };
const auto = { origin: 'automatic', limit };
const calm = {
  wrapperWaits: false,
  windows: {},
  branch: 'main',
  expectedBranch: 'main',
  headMoved: false,
  otherAgentBusy: false,
};
const armed = { open: 'idle', builtInWait: { state: 'armed', at: limit.at } };
const cancelled = { builtInWait: { state: 'cancelled', at: NOW - HOUR } };
const watching = (since, seenAt = NOW) => ({ phase: { state: 'watching', why: '', since, seenAt } });

function outcome(job, seen, now = NOW) {
  const next = decide(aJob(job), { ...calm, ...seen }, now);
  return next.as ?? next.on ?? (next.do === 'wait' ? next.until : next.do);
}

describe('who resumes', () => {
  test.each([
    ['a closed session is resumed in place', auto, { limit }, 'session'],
    ['an open one in a copy', auto, { open: 'idle' }, 'copy'],
    ['/clear cancels an automatic job', auto, { clearedAt: NOW - HOUR }, 'cancelled'],
    ['but not one that was asked for', {}, { clearedAt: NOW - HOUR }, 'session'],
    ['Esc cancels an automatic job', auto, cancelled, 'cancelled'],
    ['Ctrl-C on the way out does not', auto, { ...cancelled, exitedAt: NOW - HOUR + 9 * SECOND }, 'session'],
    [
      'an exit long after Esc does not revive it',
      auto,
      { ...cancelled, exitedAt: NOW - HOUR + 11 * SECOND },
      'cancelled',
    ],
    [
      'a cancel a moment ago may yet be an exit',
      auto,
      { builtInWait: { state: 'cancelled', at: NOW - SECOND } },
      'watch',
    ],
    ['a busy session is watched', auto, { open: 'busy', repliedAt: NOW }, 'watch'],
    ['for 12 hours at most', watching(NOW - 12 * HOUR), { open: 'busy' }, 'superseded'],
    [
      'a new limit re-arms',
      watching(NOW - HOUR),
      { limit: { ...limit, at: NOW, resetsAt: NOW + HOUR } },
      NOW + HOUR + 30 * SECOND,
    ],
    ['a limit with no reset is tried after a while', {}, { limit: { kind: 'session', at: NOW } }, NOW + 20 * MINUTE],
    ['and then really tried', { limit: { kind: 'session', at: 1 } }, { limit: { kind: 'session', at: 1 } }, 'session'],
    ['a spend limit needs the user', {}, { limit: { kind: 'spend', at: NOW } }, 'blocked'],
    [
      'a full window is waited out',
      {},
      { windows: { sevenDay: { percent: 100, resetsAt: NOW + HOUR } } },
      NOW + HOUR + 30 * SECOND,
    ],
    ["and so is another job's limit", {}, { othersWaitUntil: NOW + HOUR }, NOW + HOUR + 30 * SECOND],
    ['which does not bind an API key', { setup: { billing: 'key' } }, { othersWaitUntil: NOW + HOUR }, 'session'],
    ['any turn since the limit supersedes an automatic job', auto, { repliedAt: NOW - HOUR }, 'superseded'],
    [
      "but not the job's own",
      { ...auto, run: aRun({ endedAt: NOW - MINUTE }) },
      { repliedAt: NOW - 2 * MINUTE },
      'session',
    ],
    ['nor a job that was asked for', {}, { repliedAt: NOW - HOUR }, 'session'],
    ['a turn typed since the due time supersedes any', {}, { typedTurnAt: NOW }, 'superseded'],
    ['another branch blocks', {}, { branch: 'hotfix' }, 'blocked'],
    ['a detached HEAD blocks', {}, { branch: undefined }, 'blocked'],
    ['a moved HEAD blocks an automatic job', auto, { headMoved: true }, 'blocked'],
    ['but not one that was asked for', {}, { headMoved: true }, 'session'],
    ['the built-in wait goes first', auto, armed, 'watch'],
    ['so does the wrapper', auto, { open: 'idle', wrapperWaits: true }, 'watch'],
    ['but not before a job that was asked for', {}, armed, 'copy'],
    ['a user at work is left alone', {}, { typedInTreeAt: NOW - 14 * MINUTE }, 'watch'],
    ['for 15 minutes', {}, { typedInTreeAt: NOW - 16 * MINUTE }, 'session'],
    ['unless they named the time', { namedWhen: true }, { typedInTreeAt: NOW - MINUTE }, 'session'],
    ['another agent in the tree is waited for', { namedWhen: true }, { otherAgentBusy: true }, 'watch'],
    ['a queue has no time limit', watching(NOW - 13 * HOUR), { queuedBehind: 'x', headMoved: true }, 'watch'],
    ['a permission prompt blocks an automatic job', auto, { open: 'permission', repliedAt: NOW }, 'blocked'],
    ['even if a wrapper has just typed there', auto, { open: 'permission', typedInTreeAt: NOW }, 'blocked'],
    ['and is left behind by one that was asked for', {}, { open: 'permission' }, 'copy'],
    ['a halted session is not resumed', auto, { fuse: 'Halted.' }, 'halted'],
    ['a deleted project fails', {}, { missing: 'Gone.', branch: undefined }, 'failed'],
  ])('%s', (_name, job, seen, expected) => {
    expect(outcome(job, seen)).toBe(expected);
  });

  test('a built-in wait that has not fired 3 minutes after the reset is taken over', () => {
    expect(outcome({ ...auto, ...watching(NOW) }, armed, limit.resetsAt + 3 * MINUTE - 1)).toBe('watch');
    expect(outcome({ ...auto, ...watching(NOW) }, armed, limit.resetsAt + 3 * MINUTE)).toBe('copy');
  });
});

describe('time', () => {
  test('a job follows the true reset unless the user named the time', () => {
    const struck = { limit: { kind: 'session', at: NOW - 3 * HOUR, resetsAt: NOW - HOUR } };
    expect(outcome({}, struck, NOW - 2 * HOUR)).toBe(NOW - HOUR + 30 * SECOND);
    expect(outcome({ namedWhen: true }, struck, NOW - 2 * HOUR)).toBe(NOW);
  });

  test('over an hour late is missed, but watching is not lateness', () => {
    expect(outcome({}, {}, NOW + HOUR)).toBe('session');
    expect(outcome({}, {}, NOW + HOUR + 1)).toBe('missed');
    expect(outcome(watching(NOW, NOW + 5 * HOUR), {}, NOW + 5 * HOUR)).toBe('session');
    expect(outcome(watching(NOW, NOW), {}, NOW + 5 * HOUR)).toBe('missed');
    expect(outcome(auto, { repliedAt: NOW + HOUR }, NOW + 5 * HOUR)).toBe('superseded');
  });

  test('the reserve spares only a window that the user will still need', () => {
    const windows = { fiveHour: { percent: 85, resetsAt: NOW + HOUR } };
    expect(outcome({ terms: { reserve: 20 } }, { windows })).toBe('halted');
    expect(outcome({ terms: { reserve: 20, until: NOW + 5 * HOUR } }, { windows })).toBe('session');
  });
});

test('whatever is found, a run never starts early, beside another agent, or into a known limit', () => {
  const maybe = (arbitrary) => fc.option(arbitrary, { nil: undefined, freq: 2 });
  const moment = fc.integer({ min: NOW - 2 * HOUR, max: NOW + 2 * HOUR });
  const situation = fc.record({
    open: fc.constantFrom(undefined, 'idle', 'busy', 'permission'),
    limit: maybe(fc.record({ kind: fc.constant('session'), at: moment, resetsAt: maybe(moment) })),
    repliedAt: maybe(moment),
    queuedBehind: maybe(fc.constant('other')),
    otherAgentBusy: fc.boolean(),
  });
  fc.assert(
    fc.property(fc.constantFrom({}, auto), situation, moment, (job, seen, now) => {
      const next = decide(aJob(job), { ...calm, ...seen }, now);
      const hindered =
        now < NOW || seen.open === 'busy' || seen.queuedBehind || seen.otherAgentBusy || seen.limit?.resetsAt > now;
      if (hindered) expect(next.do).not.toBe('run');
      if (next.do === 'run') expect(next.on).toBe(seen.open ? 'copy' : 'session');
    }),
    { numRuns: 3000 },
  );
});

describe('a per-model limit', () => {
  const opus = { kind: 'model', at: NOW - SECOND, resetsAt: NOW + HOUR };
  const job = (fallbackModel, more) => ({ terms: { fallbackModel }, setup: { model: 'claude-opus-5-6' }, ...more });
  const lifted = opus.resetsAt + 30 * SECOND;

  test('is got round at once by another family of model, ahead of the built-in wait', () => {
    expect(outcome(job('sonnet', { dueAt: NOW + 5 * HOUR }), { limit: opus })).toBe(opus.at);
    expect(outcome(job('sonnet', { ...auto, limit: opus }), { ...armed, limit: opus })).toBe('copy');
  });

  test('is waited out if the fallback is of the same family, or a whole window is full too', () => {
    expect(outcome(job('claude-opus-5-5'), { limit: opus })).toBe(lifted);
    const windows = { sevenDay: { percent: 100, resetsAt: opus.resetsAt } };
    expect(outcome(job('sonnet', { limit: opus }), { limit: opus, windows })).toBe(lifted);
  });
});

test('an outage moves an automatic job, but not past a limit that still holds, and never one that was asked for', () => {
  const seen = { limit: { kind: 'outage', at: NOW } };
  const dueAt = NOW + HOUR;
  expect(outcome({ ...auto, dueAt }, seen)).toBe(NOW + 2 * MINUTE);
  expect(outcome({ dueAt }, seen)).toBe(dueAt);
  expect(outcome({ ...auto, dueAt, limit: { ...limit, resetsAt: dueAt } }, seen)).toBe(dueAt);
  expect(outcome({ ...auto, dueAt, namedWhen: true }, seen)).toBe(dueAt);
});

test('a job that was called off runs when the user starts it after all', () => {
  for (const sign of [cancelled, { clearedAt: NOW - HOUR }]) {
    expect(outcome(auto, sign)).toBe('cancelled');
    expect(outcome({ ...auto, namedWhen: true, createdAt: NOW }, sign)).toBe('session');
  }
});
