import { appendFileSync, existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { bash, inSeconds, unified } from '../support/mock-api.ts';
import { DONE, night } from '../support/night.ts';
import { dueAt, models, NEXT_MONTH, spendCap } from '../support/stops.ts';

test('a spend limit gets no job while a window has room, and one try when a menu hides the windows', async (context) => {
  const world = await night(context);
  const term = await world.claude.open();
  const resetsAt = inSeconds(3600);
  world.api.answer = () => spendCap(resetsAt, 0.1);
  await term.submit('Build the parser');
  await expect.poll(world.notifications).toMatch(/^needs-you: You hit the spend limit. Waiting will not lift it/);
  expect(await world.jobs()).toEqual([]);
  await term.close();

  const second = await world.claude.open();
  world.api.answer = () => spendCap(resetsAt, 1, NEXT_MONTH);
  await second.submit('Build the parser');
  await second.see('Stop and wait for limit to reset');
  expect((await world.armed()).dueAt).toBe(dueAt(resetsAt));
});

test('the user who gets through first after an outage keeps the session', async (context) => {
  const world = await night(context, { config: { retryDelay: '4s' } });
  const term = await world.claude.open();
  world.api.answer = ({ turn }) => (turn.includes('once more') ? { text: 'Back again.' } : { kind: '429' });
  await term.submit('Build the parser');
  const { id } = await world.armed();
  await term.submit('once more');
  await term.see('Back again');
  expect((await world.ended(id)).state).toBe('superseded');
  expect(world.runs()).toEqual([]);
});

test("a run falls back without using up a limit, and waits out the fallback model's own", async (context) => {
  const world = await night(context, { config: { maxRetries: 1 } });
  let resetsAt = 0;
  const answer = () => {
    resetsAt ||= inSeconds(12);
    return Date.now() < resetsAt * 1000 ? { kind: `seven_day_${models(world).at(-1)}`, resetsAt } : DONE;
  };
  const job = await world.run(answer, ['--fallback-model', 'sonnet']);
  expect([job.state, models(world)]).toEqual(['done', ['opus', 'sonnet', 'opus']]);
});

test.for(['open tasks', 'a note to wrap up'])(
  'a turn that ends at a full window with %s gets a job',
  async (sign, context) => {
    const world = await night(context);
    const { box, claude, api } = world;
    const term = await claude.open(undefined, { env: { CLAUDE_CODE_ENABLE_TODO_TOOLS: '1' } });
    const resetsAt = inSeconds(3600);
    const full = { resetsAt, headers: unified({ '5h-utilization': 1 }) };
    api.answer = () => ({ ...full, text: 'The lexer is finished.' });
    await term.submit('Build the lexer');
    const [session] = readdirSync(join(box.state, 'sessions'));
    await expect.poll(() => existsSync(join(box.state, 'sessions', session, 'near-limit'))).toBe(true);
    api.answer = () => ({ ...full, text: 'The docs are finished.' });
    await term.submit('Document it');
    await term.see(/docs are finished.*done \d/s);
    await world.quiet();
    expect(await world.jobs()).toEqual([]);

    const task = { tool: { name: 'TaskCreate', input: { subject: 'Write the parser', description: 'All of it' } } };
    api.answer = ({ afterTool }) => {
      if (!afterTool) return { ...full, ...(sign === 'open tasks' ? task : bash('ls')) };
      // A switch on Anthropic's side turns this note on, so the pinned Claude Code never writes it here.
      const note = { type: 'user', isMeta: true, usageLimitNote: 'wrap_up' };
      if (sign !== 'open tasks')
        setTimeout(() => appendFileSync(claude.transcript(session), `${JSON.stringify(note)}\n`), 500);
      return { ...full, text: 'Stopping here.', delayMs: 1000 };
    };
    await term.submit('Build the parser');
    expect(await world.armed()).toMatchObject({ origin: 'automatic', dueAt: dueAt(resetsAt) });
    await term.see('but cannot run commands');
  },
);
