import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { statusText } from '../../src/status-line/text.ts';
import { HOUR } from '../../src/system/clock.ts';
import { identify } from '../../src/system/processes.ts';
import { parseStatusInput } from '../../src/usage/status-input.ts';
import { aJob } from '../support/job.ts';
import { inSeconds } from '../support/mock-api.ts';
import { ROOT, sandbox } from '../support/sandbox.ts';
import { spendingSession, usageCosting } from '../support/spending.ts';

const sample = (name) => JSON.parse(readFileSync(join(ROOT, `test/fixtures/statusline-${name}.json`), 'utf8'));
const limits = (used_percentage, resets_at = inSeconds(3600)) => ({ five_hour: { used_percentage, resets_at } });

function setUp(context) {
  const box = sandbox(context, { env: { NO_COLOR: '1' } });
  const notices = join(box.dir, 'notices');
  const settings = { notify: false, notifyCommand: `echo "$OVERTIME_BODY" >> ${notices}` };
  box.write(join(box.home, '.config/overtime/config.json'), JSON.stringify(settings));
  const hook = async (name, payload, env) => {
    const input = typeof payload === 'string' ? payload : JSON.stringify(payload);
    return (await box.run('node', [join(ROOT, `dist/hook-${name}.cjs`)], { input, env, reject: true })).stdout;
  };
  const open = () => {
    const session = spendingSession(box.claudeDir, box.project);
    const own = { session_id: session.id, transcript_path: session.transcript };
    return {
      ...session,
      line: (rate_limits, env, kind = 'normal') => hook('status-line', { ...sample(kind), ...own, rate_limits }, env),
      banner: async () => JSON.parse((await hook('post-tool-batch', session.payload())) || '{}').systemMessage,
    };
  };
  const sent = () => (existsSync(notices) ? readFileSync(notices, 'utf8').trim().split('\n') : []);
  return { box, hook, open, sent };
}

const NOW = new Date(2027, 0, 4, 20).getTime();
const at = (percent, hours) => ({ percent, resetsAt: NOW + hours * HOUR });
test.for([
  [{ fiveHour: at(72, 2), sevenDay: at(17, 48) }, 'OT: 72% [==============      ] · resets 22:00'],
  [{ fiveHour: at(4, 2), sevenDay: at(60, 48) }, 'OT: 4% [                    ] · resets 22:00 · week 60%'],
  [
    { fiveHour: at(5, 2), sevenDay: at(85, 48) },
    'OT: 5% [=                   ] · resets 22:00 · week 85% until Wed 20:00',
  ],
  [{ fiveHour: at(99.9, 2) }, 'OT: 99% [=================== ] · resets 22:00 · try /overtime'],
  [{ sevenDay: at(50, 48) }, 'OT: week 50% [==========          ] · resets Wed 20:00'],
  [{}, 'OT: no usage yet'],
])('the line for %j', ([windows, expected]) => {
  expect(statusText({ windows }, undefined, NOW, false)).toBe(expected);
});

test('a job takes the place of the hint, and a nearly full window is red', () => {
  const line = statusText({ windows: { fiveHour: at(100, 2) } }, 'resumes 22:01', NOW, true);
  expect(line).toBe('OT: \x1b[31m100% [====================]\x1b[0m · resets 22:00 · resumes 22:01');
});

test('the job comes before what a narrow terminal may cut off', () => {
  const budget = { spent: { unit: 'usd', value: 1.2 }, cap: { unit: 'usd', value: 50 }, percent: 2 };
  const windows = { fiveHour: at(100, 2), sevenDay: at(96, 48) };
  expect(statusText({ windows, budget }, 'resumes 22:01', NOW, false).slice(0, 76)).toContain('resumes 22:01');
});

test('a halt and a budget in tokens are shown', () => {
  const budget = { spent: { unit: 'tokens', value: 210_000 }, cap: { unit: 'tokens', value: 200_000 }, percent: 105 };
  expect(statusText({ windows: {}, budget, halted: true }, undefined, NOW, false)).toBe(
    'OT: halted · budget 210k/200k tokens',
  );
});

test('any JSON is a payload', () => {
  const field = fc.constantFrom(...Object.keys(sample('normal')));
  fc.assert(
    fc.property(fc.oneof(fc.jsonValue(), fc.dictionary(field, fc.jsonValue())), (payload) => {
      expect(parseStatusInput(JSON.stringify(payload)).windows).toEqual({});
    }),
  );
});

test('a new session shows what another has learnt, with its own budget', async (context) => {
  const { box, open } = setUp(context);
  const [first, second] = [open(), open()];
  expect(await first.line(limits(1776950400))).toBe('OT: no usage yet');
  await first.line(limits(42));
  second.spend(9);
  await box.cli(['budget', 'arm', '$5', '--session', second.id]);
  second.spend(1.2);
  expect(await second.line(undefined, {}, 'startup')).toMatch(/^OT: 42% .* · budget \$1\.20\/\$5$/);
});

test('with no figures it estimates from five hours of all sessions, and warns without scheduling', async (context) => {
  const { box, open, sent } = setUp(context);
  const [first, second] = [open(), open()];
  first.reply({ input_tokens: 500_000 }, { at: Date.now() - 5.2 * HOUR });
  first.reply({ input_tokens: 5000, output_tokens: 30_000, cache_creation_input_tokens: 10_000 });
  first.reply({ cache_read_input_tokens: 900_000 });
  expect(await first.line()).toBe('OT: ~47% [=========           ]');
  second.reply({ output_tokens: 45_000 });
  expect(await second.line(undefined, { CLAUDE_OVERTIME_WARN_AT: '900k' })).toMatch('~9%');
  await second.line(undefined, {}, 'startup');
  expect(sent()).toEqual([]);
  expect(await second.line()).toMatch('~95%');
  await first.line();
  expect(sent()).toEqual([expect.stringContaining('rough count')]);
  expect(existsSync(join(box.state, 'jobs'))).toBe(false);
});

test('with an API key it shows spend, and estimates only on request', async (context) => {
  const { open } = setUp(context);
  await open().line(limits(42));
  const session = open();
  session.spend(0.9);
  const key = { ANTHROPIC_API_KEY: 'dummy' };
  expect(await session.line(undefined, key, 'api-key')).toBe('OT: $0.90 spent');
  expect(await session.line(undefined, {}, 'api-key')).toBe('OT: $0.90 spent');
  expect(await session.line(undefined, { ...key, CLAUDE_OVERTIME_WARN_AT: '90000' }, 'api-key')).toMatch(
    /~47%.*\$0\.90/,
  );
});

test('95% brings one notification and one banner per window, across sessions', async (context) => {
  const { open, sent } = setUp(context);
  const sessions = [open(), open(), open()];
  const reset = inSeconds(3600);
  await sessions[0].line(limits(94.9, reset));
  expect(await sessions[0].banner()).toBeUndefined();
  for (const percent of [95, 97]) {
    await Promise.all(sessions.map((session) => session.line(limits(percent, reset + percent - 95))));
    const banners = (await Promise.all(sessions.map((session) => session.banner()))).filter(Boolean);
    expect(banners).toEqual(percent === 95 ? [expect.stringMatching(/95% of the 5-hour.*\/overtime/)] : []);
    expect(sent()).toHaveLength(1);
  }
  await sessions[0].line({ seven_day: { used_percentage: 96, resets_at: inSeconds(86_400) } });
  expect(sent()[1]).toContain('96% of the weekly limit');
  await sessions[0].line(limits(98, reset + 5 * 3600));
  expect(sent()[2]).toContain('98% of the 5-hour limit');
});

test("the user's status line gets the same input, and neither can take the other down", async (context) => {
  const { box, hook, open } = setUp(context);
  const beside = (command) => ({ OVERTIME_STATUS_BESIDE: command });
  const session = open();
  const pidFile = join(box.dir, 'pid');
  const [coloured, failed, hung, ourFault] = await Promise.all([
    session.line(undefined, beside(String.raw`grep -o 'Opus 5.6'; printf '\033[32mgreen\n'`)),
    session.line(undefined, beside('no-such-program')),
    session.line(undefined, beside(`echo so far; sleep 600 & echo $! > ${pidFile}; wait`)),
    hook('status-line', 'not JSON', beside('cat')),
  ]);
  expect(coloured).toBe('Opus 5.6\n\x1b[32mgreen\x1b[0m\nOT: no usage yet');
  expect(failed).toBe('OT: no usage yet');
  expect(hung).toBe('so far\nOT: no usage yet');
  await expect.poll(() => identify(Number(readFileSync(pidFile, 'utf8')))).toBeUndefined();
  expect(ourFault).toMatch(/^not JSON\nOT: /);
});

test('a session that is open in two terminals spends nothing while both are idle', async (context) => {
  const { box, hook, open } = setUp(context);
  const { id, transcript, spend } = open();
  spend(2);
  await box.cli(['budget', 'arm', '$5', '--session', id], { reject: true });
  const payload = { ...sample('api-key'), session_id: id, transcript_path: transcript };
  const line = (CLAUDE_PID, total_cost_usd) =>
    hook('status-line', { ...payload, cost: { total_cost_usd } }, { CLAUDE_PID });
  for (let refresh = 0; refresh < 2; refresh++) {
    await line('100', 2);
    expect(await line('200', 0)).toContain('budget $0/$5');
  }
  await line('100', 3);
  await line('200', 0.5);
  expect(await line('100', 3)).toContain('budget $1.50/$5');
});

test('the count that 0.1.0 kept for a budget carries on', async (context) => {
  const { box, open } = setUp(context);
  const session = open();
  session.spend(1);
  await box.cli(['budget', 'arm', '$5', '--session', session.id], { reject: true });
  box.write(join(box.state, 'sessions', session.id, 'budget-reported'), '3.25 7.5\n');
  await session.line(limits(42));
  expect(await session.line(limits(42))).toContain('budget $3.25/$5');
});

test("a step that the meter sees before Claude Code's total has it counts once", async (context) => {
  const { box, hook, open } = setUp(context);
  const { id, transcript, spend, reply } = open();
  const payload = { ...sample('api-key'), session_id: id, transcript_path: transcript };
  const line = (total_cost_usd) => hook('status-line', { ...payload, cost: { total_cost_usd } });
  reply(usageCosting(1), { at: Date.now() - HOUR });
  await box.cli(['budget', 'arm', '$5', '--session', id], { reject: true });
  reply(usageCosting(2), { at: Date.now() - HOUR });
  for (const total of [3, 3.5]) await line(total);
  expect(await line(3.5)).toContain('budget $2.50/$5');

  await box.cli(['budget', 'reset', '--session', id], { reject: true });
  spend(1);
  for (const total of [3.5, 4.5]) await line(total);
  expect(await line(4.5)).toContain('budget $1/$5');
});

test('an automatic job takes the place of the hint, until it is called off', async (context) => {
  const { box, open } = setUp(context);
  const { id, transcript, line } = open();
  const job = aJob({ origin: 'automatic', session: { id, transcript }, createdAt: 1, dueAt: Date.now() + HOUR });
  box.write(join(box.state, 'jobs', job.id, 'job.json'), JSON.stringify(job));
  box.write(join(box.state, 'sessions', id, 'job.json'), JSON.stringify({ id: job.id }));
  expect(await line(limits(100))).toMatch(/resumes \d\d:\d\d(?!.*try \/overtime)/);
  box.write(join(box.state, 'sessions', id, 'cleared.json'), JSON.stringify({ at: Date.now() }));
  expect(await line(limits(100))).not.toContain('resumes');
  expect(await box.json(['list'])).toEqual([]);
});
