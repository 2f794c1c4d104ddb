import { expect, test, vi } from 'vitest';
import { writeNote } from '../../src/jobs/session-notes.ts';
import { surveySettings } from '../../src/settings/load.ts';
import { sessionDir } from '../../src/state/paths.ts';
import { planFor } from '../../src/wrapper/plan.ts';
import { sandbox } from '../support/sandbox.ts';

const AT = Date.parse('2027-01-02T12:00Z');
const LIMIT = { kind: 'session', at: AT, resetsAt: AT + 60_000 };

function planner(context) {
  const box = sandbox(context);
  vi.stubEnv('HOME', box.home);
  for (const name of ['XDG_STATE_HOME', 'XDG_CONFIG_HOME']) vi.stubEnv(name, '');
  context.onTestFinished(() => void vi.unstubAllEnvs());
  const { settings } = surveySettings({ env: {} });
  return { box, plan: (limit, resumes = 0) => planFor({ ...LIMIT, ...limit }, 'abc', resumes, settings, AT) };
}

test('waits for the reset and buffer, backs off from a past reset, and guesses at an unknown one', (context) => {
  const { plan } = planner(context);
  const plans = [plan({}), plan({ resetsAt: AT - 60_000 }, 2), plan({ resetsAt: undefined }, 1)];
  expect(plans.map(({ at }) => (at - AT) / 1000)).toEqual([90, 120, 2400]);
});

test('leaves alone throttling with no time, a spend cap, a spent budget and a conversation handed over', (context) => {
  const { box, plan } = planner(context);
  expect(plan({ kind: 'backoff', resetsAt: undefined })).toEqual({ do: 'nothing' });
  expect(plan({ kind: 'spend', resetsAt: undefined }).why).toBe('waiting will not lift the spend limit');
  box.write(`${sessionDir('abc')}/halted`, 'The budget is spent.');
  expect(plan({}).why).toBe("the session's budget is spent");
  box.write(`${sessionDir('abc')}/halted`, JSON.stringify({ version: 1, cap: 'loop', message: 'A loop.' }));
  expect(plan({}).why).toBe('the session was halted in a loop');
  writeNote('abc', 'handover', { jobId: 'j1', to: { id: 'def', transcript: '/def.jsonl' } });
  expect(plan({}).why).toBe('a job has taken this conversation over');
});
