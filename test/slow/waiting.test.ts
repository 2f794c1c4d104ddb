import { setTimeout as sleep } from 'node:timers/promises';
import { describe, test } from 'vitest';
import { processTable } from '../../src/system/process-table.ts';
import { bash, inTurn } from '../support/mock-api.ts';
import { DONE, night } from '../support/night.ts';
import { background, killedIn, WAITING } from '../support/waiting.ts';

const prints = (seconds) => `for n in $(seq ${2 * seconds}); do echo "step $n"; sleep 0.5; done`;

describe.concurrent('a run', { timeout: 120_000 }, () => {
  test('is alive while a command prints, in the foreground or waited for', async (context) => {
    const world = await night(context, { config: { silenceTimeout: '5s', exitTimeout: '1s' } });
    const job = await world.run(inTurn(bash(prints(10)), background(prints(8)), WAITING, DONE));
    context.expect([job.state, world.record(job.id).run.attempts]).toEqual(['done', 1]);
    context.expect(world.runs()[1].turn).toContain('step 20');
    context.expect(world.runs()[3].turn).toContain('<task-notification>');
  });

  test("is alive while a subagent's commands print", async (context) => {
    const world = await night(context, { config: { silenceTimeout: '5s', exitTimeout: '1s' } });
    const helper = inTurn(bash(prints(10)), background(prints(8)), WAITING, { text: 'Built.' });
    const delegate = inTurn(
      { tool: { name: 'Agent', input: { description: 'Build', prompt: 'Build it', run_in_background: true } } },
      WAITING,
    );
    const job = await world.run(({ subagent }) => {
      if (subagent) return helper();
      const built = world.runs().some(({ turn }) => /Background command.*exit code 0/.test(turn));
      return built ? DONE : delegate();
    });
    context.expect([job.state, world.record(job.id).run.attempts]).toEqual(['done', 1]);
    context.expect(await killedIn(world, job.id)).toEqual([]);
  });

  test('has hung when its request does, whatever a background command prints', async (context) => {
    const world = await night(context, { config: { silenceTimeout: '4s' } });
    const job = await world.run(inTurn(background(prints(600)), { hang: true }));
    context.expect(job).toMatchObject({ state: 'failed', reason: context.expect.stringContaining('hung') });
    context.expect(await killedIn(world, job.id)).toEqual([[prints(600), true]]);
  });

  test('is not done over tests that never finish: the agent is woken, then sent back', async (context) => {
    const { expect } = context;
    const world = await night(context, { config: { silenceTimeout: '3s' } });
    world.box.write('test.sh', 'sleep 4203\n');
    const job = await world.run(({ afterTool, turn }) =>
      afterTool || turn.includes('printed nothing') ? DONE : background('sh test.sh'),
    );
    expect(job).toMatchObject({ state: 'blocked', reason: expect.stringContaining('`sh test.sh` unfinished') });
    expect(world.runs()[2].turn).toMatch(/printed nothing for 3s.*sh test\.sh/);
    expect(world.runs()[3].turn).toContain('had not finished, and was killed');
    expect(await killedIn(world, job.id)).toEqual(Array(2).fill(['sh test.sh', true]));
  });

  test('keeps to its time cap while it waits', async (context) => {
    const world = await night(context);
    const job = await world.run(inTurn(background(prints(600)), WAITING), ['--until', '12s']);
    context.expect(job).toMatchObject({ state: 'halted', reason: context.expect.stringContaining('--until') });
    context.expect(await killedIn(world, job.id)).toEqual([[prints(600), true]]);
  });

  test('lets an agent poll with a command that waits without saying so', async (context) => {
    const world = await night(context);
    const poll = bash(`node -e "setTimeout(() => console.log('in_progress'), 2500)"`);
    const job = await world.run(inTurn(...Array(6).fill(poll), DONE));
    context.expect([job.state, world.runs().length]).toEqual(['done', 7]);
  });

  test('finishes though frozen for longer than its timeouts, at its start and twice at work', async (context) => {
    const { expect } = context;
    const world = await night(context, { config: { startTimeout: '5s', silenceTimeout: '5s' } });
    const marked = (id) => processTable.list(`OVERTIME_JOB=${id}`).filter((row) => row.marked);
    const claudeOf = (id) => marked(id).find(({ pid }) => processTable.commandOf(pid).includes(' --resume '));
    const freeze = async ({ pid, parent }) => {
      for (const each of [parent, pid]) process.kill(each, 'SIGSTOP');
      await sleep(6500);
      for (const each of [parent, pid]) process.kill(each, 'SIGCONT');
    };
    const answer = inTurn(bash('ls'), DONE);
    const { id } = await world.start(async () => {
      await freeze(claudeOf(id));
      return { ...answer(), delayMs: 500 };
    });
    await expect.poll(() => claudeOf(id), { interval: 10 }).toBeDefined();
    await freeze(claudeOf(id));
    expect([(await world.ended(id)).state, world.record(id).run.attempts]).toEqual(['done', 1]);
  });
});
