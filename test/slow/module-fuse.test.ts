import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { delegate, SHELL } from '../support/budgeted.ts';
import { bash } from '../support/mock-api.ts';
import { breakModule, helperOf, MODES, moduleNight, plantHangingModule } from '../support/module.ts';
import { usageCosting, webSearches } from '../support/spending.ts';

const DIME = usageCosting(0.1);
const CAPPED = { env: { BURNSTOP_BUDGET: '0.45usd' } };
const HALTED = /overtime halted this session: \$0\.50 spent of a \$0\.45 budget/;

/** Every request costs a dime. The work and the goal go on until a fuse that has failed to blow is plain to see. */
async function spending(context, mode, options) {
  const world = await moduleNight(context, mode, { systemd: false, ...options });
  const { api } = world;
  const paid = () => [...api.requests, ...api.sideRequests].filter(({ reply }) => reply?.usage).length;
  const work = () => (paid() > 20 ? {} : { ...bash(`echo ${paid()}`), usage: DIME });
  api.answer = work;
  api.answerSide = () => ({ text: JSON.stringify({ ok: paid() > 20, reason: 'Not yet' }), usage: DIME });
  return { ...world, paid, work };
}

describe.concurrent.for(MODES)('with the module %s', (mode) => {
  const on = mode === 'on';

  test('no request starts after the one that crosses the cap', async (context) => {
    const { claude, paid } = await spending(context, mode);
    const { result } = await claude.print('Work', SHELL, CAPPED);
    expect(paid()).toBe(5);
    if (on) expect(result).toMatch(HALTED);
  });

  test("a goal's checks count", async (context) => {
    const { claude, api, paid } = await spending(context, mode);
    api.answer = () => ({ usage: DIME });
    const { result } = await claude.print('/goal The tests pass', [], CAPPED);
    // A hook runs beside the check, and cannot stop it.
    expect(paid()).toBe(on ? 5 : 6);
    if (on) expect(result).toMatch(HALTED);
  });

  test('a cap in tokens holds, though a gateway gives every reply one id', async (context) => {
    const { claude, api, paid, work } = await spending(context, mode);
    api.answer = () => ({ ...work(), id: 'msg_same', headers: { 'request-id': 'req_same' } });
    await claude.print('Work', SHELL, { env: { BURNSTOP_BUDGET: '22k' } });
    expect(paid()).toBe(5);
  });

  test("the user's own prices hold, and a subagent is stopped", async (context) => {
    const price = { input: 0, output: 40, cacheRead: 0, cacheWrite5m: 0, cacheWrite1h: 0 };
    const { claude, api, paid, work } = await spending(context, mode, {
      config: { prices: { 'claude-opus-5-6': price } },
    });
    api.answer = ({ subagent }) => (subagent ? work() : api.requests.length === 1 ? { tool: delegate() } : {});
    await claude.print('Work', SHELL, { env: { ...CAPPED.env, CLAUDE_CODE_FORK_SUBAGENT: '0' } });
    expect(paid()).toBe(3);
  });

  test('a compaction is priced by its own model', async (context) => {
    const { box, claude, api } = await spending(context, mode);
    api.answer = () => ({ text: '<summary>Dug.</summary>', usage: DIME });
    const { session_id: id } = await claude.print('Dig');
    const { total_cost_usd: total } = await claude.print('/compact', ['--resume', id, '--model', 'sonnet']);
    expect((await box.json(['spend'])).usd).toBeCloseTo(total, 8);
  });

  test('a loop is warned of once, and halted a round later', async (context) => {
    const { claude, api } = await spending(context, mode);
    api.answer = () => (api.requests.length > 20 ? {} : bash('echo same'));
    await claude.print('Work', SHELL, CAPPED);
    expect(api.requests).toHaveLength(5);
    expect(api.requests[4].history.match(/One more round halts/g)).toHaveLength(1);
  });
});

describe.concurrent('the module', () => {
  test('counts web searches', async (context) => {
    const { claude, api, paid } = await spending(context, 'on');
    const searching = webSearches(0.1);
    api.answer = (request) => (paid() > 20 ? {} : searching(request));
    const { result } = await claude.print('Search', ['--allowedTools', 'WebSearch'], CAPPED);
    expect(paid()).toBe(5);
    expect(api.requests.at(-1).reply.usage).toBeDefined();
    expect(result).toMatch(/overtime halted this session/);
  });

  test('refuses /compact and /btw at the cap, and goes on after a reset', async (context) => {
    const { claude, api, paid } = await spending(context, 'on');
    const term = await claude.open(SHELL, CAPPED);
    await term.submit('Work');
    await term.see(HALTED);
    const sent = api.requests.length + api.sideRequests.length;
    await term.submit('/compact');
    await term.see(/compact[\s\S]*stopped this request/);
    await term.submit('/btw what now');
    await term.see(/what now[\s\S]*stopped this request/);
    expect(api.requests.length + api.sideRequests.length).toBe(sent);
    term.press('\x1b');
    await context.expect.poll(term.screen).not.toMatch(/what now/);
    await term.submit('/budget-reset');
    await term.see('Budget reset');
    await term.submit('Go on');
    await term.see(/Go on[\s\S]*overtime halted this session/);
    expect(paid()).toBe(10);
  });

  test('shares the work with the hooks under a Team login, which shows it only the steps', async (context) => {
    const { box, claude, api, paid } = await spending(context, 'on');
    const login = join(box.claudeDir, '.credentials.json');
    box.write(login, readFileSync(login, 'utf8').replace('"max"', '"team"'));
    await claude.print('Work', SHELL, CAPPED);
    expect(paid()).toBe(5);
    api.requests.length = 0;
    api.answer = () => (api.requests.length > 20 ? {} : bash('echo same'));
    await claude.print('Work', SHELL, CAPPED);
    expect(api.requests).toHaveLength(5);
  });

  test('lets a request of many megabytes through', async (context) => {
    const { claude, api } = await spending(context, 'on');
    api.answer = () => ({});
    const prompt = '言葉言葉言葉言葉言 '.repeat(170_000);
    expect((await claude.print(prompt, [], CAPPED)).result).toBe('Mock reply.');
    expect(api.requests[0].history.includes(prompt)).toBe(true);
  });

  test('leaves the budget to the hooks when it fails to load', async (context) => {
    const { box, claude, paid } = await spending(context, 'on');
    breakModule(box);
    await claude.print('Work', SHELL, CAPPED);
    expect(paid()).toBe(5);
    expect((await claude.print('/budget')).result).toMatch(/No budget is armed/);
  });

  test('keeps the cap when its helper is killed', async (context) => {
    const { box, claude, api, paid, work } = await spending(context, 'on');
    let killed = false;
    api.answer = () => {
      if (paid() === 2) killed = process.kill(Number(readFileSync(helperOf(box), 'utf8')), 'SIGKILL');
      return work();
    };
    await claude.print('Work', SHELL, CAPPED);
    expect([killed, paid()]).toEqual([true, 5]);
  });

  test("keeps the cap through another module's hang", { timeout: 200_000 }, async (context) => {
    const { box, claude, api, paid, work } = await spending(context, 'on');
    const trigger = plantHangingModule(box);
    api.answer = () => {
      if (paid() === 2) box.write(trigger, '');
      return work();
    };
    await claude.print('Work', SHELL, CAPPED);
    expect(readFileSync(join(box.dir, 'hung'), 'utf8')).toBe('yes');
    expect(paid()).toBe(5);
  });
});
