import { join } from 'node:path';
import { expect, test } from 'vitest';
import { ROOT, sandbox } from '../support/sandbox.ts';
import { spendingSession } from '../support/spending.ts';
import { generateSession } from '../support/transcripts.mjs';

test("spend shows the folder's latest session by model and by agent", async (context) => {
  const box = sandbox(context);
  const session = spendingSession(box.claudeDir, box.project);
  session.reply({ input_tokens: 1000, output_tokens: 50_000, cache_read_input_tokens: 1_230_000 });
  session.reply({ output_tokens: 2000 }, { model: 'next-year' }, 'agent-a1.jsonl');
  session.append('{"description":"Survey the tests"}', 'agent-a1.meta.json');
  const { stdout } = await box.cli(['spend']);
  expect(stdout).toContain('$1.35 at API prices, 1.283M tokens');
  expect(stdout).toMatch(/claude-opus-5-6 +1,000 +50,000 +1,230,000 +0 +\$1\.25/);
  expect(stdout).toMatch(/a1 Survey the tests +0 +2,000 +0 +0 +\$0\.10/);
  expect(stdout).toContain('No price is known for next-year');
  expect(await box.json(['spend', '--transcript', session.transcript])).toMatchObject({ tokens: 1_283_000, usd: 1.35 });
  expect((await box.cli(['spend', '--transcript', 'nowhere'])).stderr).toContain('is not a file');
});

test('budget arms, reports and refuses from a shell', async (context) => {
  const box = sandbox(context);
  expect(await box.json(['budget', 'default', '20usd'])).toEqual({ defaultBudget: { unit: 'usd', value: 20 } });
  const session = spendingSession(box.claudeDir, box.project);
  session.spend(3);
  expect((await box.cli(['budget'])).stdout).toMatch(/No budget is armed.*\$3.*\/goal arms \$20/);
  expect((await box.cli(['budget', 'arm', '200k'])).stdout).toContain('overtime-ctl budget disarm removes it');
  session.spend(1);
  for (const amount of [[], ['-5'], ['1,5']]) {
    const { exitCode, stderr } = await box.cli(['budget', 'arm', ...amount]);
    expect({ exitCode, stderr }).toEqual({ exitCode: 2, stderr: expect.stringContaining('amount') });
  }
  expect((await box.json(['budget', 'status'])).budget).toMatchObject({ spent: { value: 50_000 }, percent: 25 });
});

test('hooks that race a growing transcript leave the true total', async (context) => {
  const box = sandbox(context, { env: { BURNSTOP_BUDGET: '$100000' } });
  const { id, transcript, truth, appendTurn } = generateSession(box.claudeDir, { bytes: 2e6, cwd: box.project });
  const input = JSON.stringify({ hook_event_name: 'Stop', session_id: id, transcript_path: transcript, cwd: '/' });
  const growing = setInterval(appendTurn, 5);
  const hooks = Array.from({ length: 16 }, () =>
    box.run('node', [join(ROOT, 'dist/hook-post-tool-batch.cjs')], { input }),
  );
  const results = await Promise.all(hooks).finally(() => clearInterval(growing));
  expect(results.map(({ stdout, stderr }) => stdout + stderr).join('')).toBe('');
  expect((await box.json(['spend'])).tokens).toBe(truth.tokens);
});
