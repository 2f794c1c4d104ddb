import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { usageFiles } from '../../src/claude/transcript/usage-files.ts';
import { parseUsageRow } from '../../src/meter/usage-rows.ts';
import { skimUsageRows } from '../../src/meter/usage-skim.ts';
import { delegate, SHELL, STEP, spendingClaude } from '../support/budgeted.ts';
import { bash, inTurn } from '../support/mock-api.ts';
import { webSearches } from '../support/spending.ts';

test("dollars equal Claude Code's own, with subagents, several models and a compaction", async (context) => {
  const { box, claude, api } = await spendingClaude(context);
  const cached = { cache_read_input_tokens: 120_000, cache_creation_input_tokens: 9000 };
  const hourly = { ...cached, cache_creation: { ephemeral_1h_input_tokens: 7000, ephemeral_5m_input_tokens: 2000 } };
  const main = inTurn(
    { tools: [delegate({ model: 'haiku' }), delegate({ model: 'fable' })], usage: hourly },
    { usage: { ...hourly, speed: 'fast', inference_geo: 'us', server_tool_use: { web_search_requests: 2 } } },
    { text: '<summary>Dug.</summary>', usage: { input_tokens: 30_000, output_tokens: 5000 } },
  );
  api.answer = ({ subagent, afterTool }) => (subagent ? { ...(afterTool ? {} : bash('true')), usage: cached } : main());
  const { session_id } = await claude.print('Dig', SHELL);
  const { total_cost_usd } = await claude.print('/compact', ['--resume', session_id, '--model', 'sonnet']);

  const spend = await box.json(['spend']);
  expect(Object.keys(spend.byModel)).toHaveLength(4);
  expect(spend.byAgent.compaction.output).toBe(5000);
  expect(spend.usd).toBeCloseTo(total_cost_usd, 8);

  // In a long session the same replies are skimmed.
  const replies = [...usageFiles(claude.transcript(session_id)).values()]
    .flatMap((path) => readFileSync(path, 'latin1').split('\n'))
    .filter((line) => line.includes('"type":"assistant"'));
  const parsed = replies.map(parseUsageRow);
  const skimmed = replies.flatMap((line) => skimUsageRows([line]));
  expect(replies.length).toBeGreaterThan(5);
  expect(skimmed).toEqual(parsed);
});

test("an advisor's calls are priced by their own model, as Claude Code does", async (context) => {
  const { box, claude, api } = await spendingClaude(context);
  const own = { input_tokens: 10, output_tokens: 5000, cache_read_input_tokens: 0, cache_creation_input_tokens: 0 };
  const advice = { ...own, type: 'advisor_message', model: 'claude-fable-5-2', input_tokens: 90_000 };
  api.answer = () => ({ usage: { ...own, speed: 'fast', iterations: [{ ...own, type: 'message' }, advice, advice] } });
  const { total_cost_usd } = await claude.print('Plan it');
  const { usd, byModel } = await box.json(['spend']);
  expect(byModel['claude-fable-5-2'].input).toBe(180_000);
  expect(usd).toBeCloseTo(total_cost_usd, 8);
});

test('an endless task stops at the step that reaches BURNSTOP_BUDGET, and stays stopped', async (context) => {
  const { claude, api, work, paidSteps } = await spendingClaude(context);
  api.answer = work;
  const result = await claude.print('Work', SHELL, { env: { BURNSTOP_BUDGET: '$1' } });
  expect(result.terminal_reason).toBe('hook_stopped');
  await claude.print('Go on', ['--resume', result.session_id, ...SHELL]);
  expect(paidSteps()).toBe(4);
});

test.for(['with tools', 'that only talks'])('a goal %s stops at the default budget', async (kind, context) => {
  const { box, claude, api, work, paidSteps } = await spendingClaude(context);
  await box.cli(['budget', 'default', '$1'], { reject: true });
  api.answer = () => ({ ...work(), ...(kind === 'with tools' && api.requests.length % 2 ? {} : { tool: undefined }) });
  api.answerSide = () => ({ text: JSON.stringify({ ok: api.requests.length > 30, reason: 'Not yet' }) });
  await claude.print('/goal the tests pass', SHELL);
  // A check is taken to cost as much as a step.
  expect(api.sideRequests.length).toBeGreaterThan(0);
  expect(paidSteps() + api.sideRequests.length).toBe(4);
});

test('spend in subagents stops them and their parent', async (context) => {
  const { claude, api, work, paidSteps } = await spendingClaude(context);
  api.answer = ({ subagent }) => (subagent ? work() : { tools: [delegate(), delegate()] });
  await claude.print('Work', SHELL, { env: { BURNSTOP_BUDGET: '$2' } });
  expect([7, 8]).toContain(paidSteps());
  expect(api.requests.filter(({ subagent }) => !subagent)).toHaveLength(1);
});

test.for(['cat missing', 'seq 1 30000'])(
  'an agent that repeats %s is stopped at the fifth call',
  async (command, context) => {
    const { claude, api } = await spendingClaude(context);
    api.answer = () => (api.requests.length > 30 ? {} : bash(command));
    await claude.print('Work', SHELL, { env: { BURNSTOP_BUDGET: '$100' } });
    expect(api.requests).toHaveLength(5);
  },
);

test('in the terminal, a halt stops a background agent and its wake-up, and commands cost nothing', async (context) => {
  const { box, claude, api, work, paidSteps } = await spendingClaude(context);
  delete box.env.CLAUDE_CODE_FORK_SUBAGENT;
  const main = inTurn({ tool: delegate({ run_in_background: true }) }, { text: 'Started.' }, { text: 'Carrying on.' });
  api.answer = ({ subagent }) => (subagent ? work() : main());
  const term = await claude.open(['--permission-mode', 'acceptEdits', ...SHELL]);
  await term.submit('/budget-arm $1');
  await term.see('Budget armed: $1 from now');
  expect(api.requests).toEqual([]);

  await term.submit('Work in the background');
  await term.see('spent of a $1 budget');
  await term.submit('/budget-reset');
  await term.see('The halt is lifted');
  expect(paidSteps()).toBe(4);
  expect(term.screen()).not.toContain('Carrying on.');
  await term.submit('Now go on');
  await term.see('Carrying on.');
});

test("spend gives Claude Code's own total where web searches make it the larger", async (context) => {
  const { box, claude, api } = await spendingClaude(context);
  const searching = webSearches(STEP);
  api.answer = (request) => (api.requests.length > 4 ? {} : searching(request));
  const { total_cost_usd } = await claude.print('Look it up', ['--allowedTools', 'WebSearch']);
  const { usd, usdAtExit } = await box.json(['spend']);
  expect(usdAtExit).toBeCloseTo(total_cost_usd, 8);
  expect(usdAtExit - usd).toBeGreaterThan(STEP);
  expect((await box.cli(['spend'])).stdout).toContain(`Claude Code counted $${total_cost_usd.toFixed(2)}`);
});

test('web searches, which no transcript prices, count towards the cap', async (context) => {
  const { claude, api } = await spendingClaude(context);
  const searching = webSearches(STEP, 1500);
  api.answer = (request) => (api.requests.length > 40 ? {} : searching(request));
  const term = await claude.open(['--permission-mode', 'acceptEdits', '--allowedTools', 'WebSearch'], {
    env: { BURNSTOP_BUDGET: '$1' },
  });
  await term.submit('Look it up');
  await term.see(/halted this session: \$[\d.]+ spent of a \$1 budget/, 60_000);
});
