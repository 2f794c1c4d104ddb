import { join } from 'node:path';
import { beforeEach, expect, test, vi } from 'vitest';
import { budgetStatus } from '../../src/budget/budget.ts';
import { leaveBudget, takeUpBudget } from '../../src/budget/carry-over.ts';
import { budgetCommand } from '../../src/budget/commands.ts';
import { writeAtomic } from '../../src/system/files.ts';
import { freshHome, spendingSession } from '../support/spending.ts';

let claudeDir;
beforeEach((context) => {
  claudeDir = join(freshHome(context), '.claude');
  vi.stubEnv('CLAUDE_PID', '77');
});

/** Ends a session that has spent $4 of $10, in a Claude Code that started at `startedAt`. Returns the next one. */
async function leave(meta, { startedAt = Date.now() - 60_000, text = 'Dig on' } = {}) {
  const session = spendingSession(claudeDir);
  writeAtomic(
    join(claudeDir, 'sessions/77.json'),
    JSON.stringify({ pid: 77, sessionId: session.id, cwd: '/', startedAt }),
  );
  await budgetCommand('budget', '$10', session);
  session.spend(4);
  session.append(JSON.stringify(meta), 'agent-a1.meta.json');
  session.append(
    `${JSON.stringify({ type: 'user', message: { content: [{ type: 'text', text }] } })}\n`,
    'agent-a1.jsonl',
  );
  leaveBudget(session, Date.now());
  return spendingSession(claudeDir);
}

test('the rest of a budget follows a subagent that was sent to the background by hand', async () => {
  const next = await leave({ requestShape: 'foreground' });
  expect(takeUpBudget(next, Date.now())).toContain('the $6 left');
  expect(budgetStatus(next)).toMatchObject({ cap: { value: 6 }, spent: { value: 0 } });
});

test.for([
  ['has finished', { finished: true }, {}],
  ['was interrupted', {}, { text: '[Request interrupted by user for tool use]' }],
  ['died with an earlier Claude Code', {}, { startedAt: Date.now() + 3600_000 }],
])('it does not follow one that %s', async ([, meta, more]) => {
  expect(takeUpBudget(await leave(meta, more), Date.now())).toBeUndefined();
});

test('a session with a budget of its own keeps that, and says so', async () => {
  const next = await leave({});
  await budgetCommand('budget', '$50', next);
  expect(takeUpBudget(next, Date.now())).toContain("this session's budget of $50");
  expect(budgetStatus(next).cap.value).toBe(50);
});
