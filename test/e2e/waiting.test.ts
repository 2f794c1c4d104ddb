import { EventEmitter, once } from 'node:events';
import { describe, test } from 'vitest';
import { bash, inTurn } from '../support/mock-api.ts';
import { DONE, night, processesWith } from '../support/night.ts';
import { background, killedIn, WAITING } from '../support/waiting.ts';

describe.concurrent('a run', () => {
  test('waits for background work and wakes the agent, and names the servers that it kills', async (context) => {
    const { expect } = context;
    const world = await night(context, { config: { exitTimeout: '1s' } });
    const job = await world.run(
      inTurn(
        { tools: [background('sleep 4201 # npm run dev').tool, bash('nohup sleep 4202 >/dev/null 2>&1 &').tool] },
        background('sleep 3; exit 7'),
        WAITING,
        bash('node -e "setTimeout(() => {}, 3500)"', { timeout: 500 }),
        { text: 'That should pass.\nOVERTIME: done' },
        { text: 'All\u2028finished.\nOVERTIME: done' },
      ),
    );
    expect(job).toMatchObject({ state: 'done', reason: 'All finished.' });
    expect(world.record(job.id).run.attempts).toBe(1);
    expect(world.runs()[3].turn).toMatch(/<task-notification>.*exit code 7/);
    expect(world.runs()[4].turn).toContain('still running after 2h');
    expect(world.runs()[5].turn).toMatch(/<task-notification>.*exit code 0/);
    expect(await killedIn(world, job.id)).toEqual([
      ['sleep 4201 # npm run dev', false],
      ['sleep 4202', false],
    ]);
    expect((await world.box.cli(['report', job.id])).stdout).toMatch(/Killed +sleep 4201 # npm run dev, sleep 4202/);
    expect(await processesWith(world.box, 'sleep 420')).toEqual([]);
  });

  test('is not done while tests that it started with & or nohup are running', async (context) => {
    const { expect } = context;
    const world = await night(context);
    world.box.write('test.sh', 'sleep 4203; echo passed\n');
    world.box.write('e2e.sh', '#!/bin/sh\nexec sleep 4204\n', 0o755);
    const started = bash('sh test.sh >/dev/null 2>&1 &\nnohup ./e2e.sh >/dev/null 2>&1 &');
    const job = await world.run(inTurn(started, DONE, { text: 'OVERTIME: blocked: the tests hang' }));
    expect(job.state).toBe('blocked');
    expect(world.runs()[2].turn).toMatch(/test\.sh.*had not finished/);
    expect((await killedIn(world, job.id)).map(([, unfinished]) => unfinished)).toEqual([true, true]);
  });

  test('lets an agent poll, warns one that loops, and tells a session that opens beside it', async (context) => {
    const { expect } = context;
    const world = await night(context);
    const polls = Array(6).fill(bash('sleep 1; echo in_progress'));
    const answer = inTurn(...polls, ...Array(4).fill(bash('ls')), DONE);
    const user = new EventEmitter();
    const opened = once(user, 'told');
    const { id } = await world.start(async ({ turn }) => {
      const reply = answer();
      if (turn.includes('One more round')) await opened;
      return reply;
    });
    await expect.poll(() => world.runs().length).toBeGreaterThan(0);
    const term = await world.claude.open();
    await term.see(`job ${id}`);
    user.emit('told');
    expect((await world.ended(id)).state).toBe('done');
    expect(world.runs().map(({ turn }) => turn.includes('One more round'))).toEqual([...Array(10).fill(false), true]);
  });
});
