import { join } from 'node:path';
import { expect, test } from 'vitest';
import { delegate, SHELL, spendingClaude } from '../support/budgeted.ts';
import { inTurn } from '../support/mock-api.ts';
import { usageCosting } from '../support/spending.ts';

const TERMINAL = ['--permission-mode', 'acceptEdits', ...SHELL];

test.for([
  ['/goal the tests pass', {}],
  ['Go on', { BURNSTOP_BUDGET: '$1' }],
])("a fork's budget leaves out the history that it inherits (%s)", async ([prompt, env], context) => {
  const { box, claude, api, work, paidSteps } = await spendingClaude(context);
  await box.cli(['budget', 'default', '$1'], { reject: true });
  api.answer = () => ({ usage: usageCosting(3) });
  const { session_id } = await claude.print('Hello');
  api.answer = work;
  await claude.print(prompt, [...SHELL, '--resume', session_id, '--fork-session'], { env });
  expect(paidSteps()).toBe(1 + 4);
  expect((await box.json(['budget'])).budget.spent.value).toBeCloseTo(1.2);
});

test('a background agent takes its budget along through /clear, and a halted one does not', async (context) => {
  const { box, claude, api, work, paidSteps } = await spendingClaude(context);
  delete box.env.CLAUDE_CODE_FORK_SUBAGENT;
  const main = inTurn({ tool: delegate({ run_in_background: true }) }, { text: 'Started.' }, { text: 'Carrying on.' });
  const gate = join(box.dir, 'cleared');
  const waiting = { tool: { name: 'Bash', input: { command: `until [ -e ${gate} ]; do sleep 0.1; done` } } };
  api.answer = ({ subagent }) => (subagent ? { ...work(), ...(paidSteps() === 0 && waiting) } : main());
  const term = await claude.open(TERMINAL);
  await term.submit('/budget-arm $1');
  await term.see('Budget armed');
  await term.submit('Work in the background');
  await term.see(/Started\.[\s\S]*budget \$0\.30\/\$1/, 30_000);
  await term.submit('/clear');
  await term.see(/\$0\.70 left of its budget/);
  const { sessionId: second } = await box.json(['budget']);
  // The agent has written nothing in this session yet.
  await term.submit('/clear');
  await expect.poll(async () => (await box.json(['budget'])).sessionId).not.toBe(second);
  await expect.poll(async () => (await box.json(['budget'])).budget?.cap.value).toBeCloseTo(0.7, 1);
  box.write(gate, '');
  await term.see('halted this session');
  expect(paidSteps()).toBe(4);

  await term.submit('/clear');
  await expect.poll(() => term.screen()).not.toContain('halted');
  await term.submit('Something else');
  await term.see('Carrying on.');
});

test('a branch of a session that has spent more than the cap may still work', async (context) => {
  const { claude, api } = await spendingClaude(context);
  api.answer = inTurn({ usage: usageCosting(3) }, { text: 'Answered.' });
  const { session_id } = await claude.print('Hello');
  const term = await claude.open([...TERMINAL, '--resume', session_id], { env: { BURNSTOP_BUDGET: '$1' } });
  await term.submit('/branch');
  await term.see(/Branched/);
  await term.submit('Go on');
  await term.see(/Answered\.[\s\S]*budget \$0\.00\d+\/\$1/);
});

test('from a shell, the session that is open gets the budget, even before its first prompt', async (context) => {
  const { box, claude } = await spendingClaude(context);
  await claude.print('An earlier session');
  expect((await box.cli(['budget'])).stdout).toContain('(not open)');
  const term = await claude.open(TERMINAL);
  await expect.poll(async () => (await box.cli(['budget'])).stdout).not.toContain('(not open)');
  const { sessionId } = await box.json(['budget']);
  await box.cli(['budget', 'arm', '7usd', '--session', sessionId.slice(0, 8)], { reject: true });
  await term.submit('/budget');
  await term.see('$0 of $7 spent');
});

test('a script is refused a prompt that its cap could not hold', async (context) => {
  const { box, claude, api } = await spendingClaude(context);
  const reply = async (BURNSTOP_BUDGET, ...args) =>
    (await claude.print('Go', args, { env: { BURNSTOP_BUDGET } })).result;
  expect(await reply('1,5')).toMatch(/did not send.*BURNSTOP_BUDGET.*ambiguous/);
  expect(await reply('$1', '--no-session-persistence')).toMatch(/did not send.*--max-budget-usd/);
  const env = { BURNSTOP_BUDGET: '$1', CLAUDE_CODE_SKIP_PROMPT_HISTORY: '1' };
  expect((await claude.print('Go', [], { env })).result).toMatch(/did not send.*SKIP_PROMPT_HISTORY/);
  const config = box.write(join(box.home, '.config/overtime/config.json'), '{"sessionBudget": "$1",}');
  expect(await reply(undefined)).toContain(`Cannot read ${config}`);
  box.write(config, '{"sessionBudget": "$50"}');
  expect(await reply('1,5')).toContain('did not send');
  expect(api.requests).toEqual([]);

  box.write(config, '{"buffer": "1m",}');
  expect(await reply(undefined, '--no-session-persistence')).toBe('Mock reply.');
  expect(await reply('$1', '--no-session-persistence', '--max-budget-usd', '1')).toBe('Mock reply.');
});

test('a variable that the shell has emptied is pointed out', async (context) => {
  const { claude } = await spendingClaude(context);
  const term = await claude.open(TERMINAL, { env: { BURNSTOP_BUDGET: '' } });
  await term.see('BURNSTOP_BUDGET is empty');
});
