import { expect, test } from 'vitest';
import { bash, inTurn } from '../support/mock-api.ts';
import { DONE, night } from '../support/night.ts';

test('the task is the request that began the work, whatever was sent after it', async (context) => {
  const { box, claude } = await night(context, { systemd: false });
  box.write('.claude/commands/tidy.md', 'Tidy the <src> folder. $ARGUMENTS');
  const task = async (session) => (await box.json(['schedule', '1h', '--dry-run', '--session', session])).task;
  const opened = '<ide_opened_file>The user opened the file a.ts in the IDE.</ide_opened_file>';
  const { session_id: session } = await claude.print(`${opened}\nBuild the parser`);
  const nudges = [
    'ok, please continue where you left off',
    opened,
    'I hit my usage limit while you were working, but it has reset now. Please continue from where you left off.',
    '/tidy',
  ];
  for (const nudge of nudges) await claude.print(nudge, ['--resume', session]);
  expect(await task(session)).toBe('Build the parser');
  expect(await task((await claude.print('/tidy keep <b> tags')).session_id)).toMatch(
    /^\/tidy keep <b> tags Tidy the <src> folder/,
  );
});

test('the words after the time are the task, as typed, and a task that is replaced is named', async (context) => {
  const world = await night(context);
  const { box, claude } = world;
  const { session_id: session } = await claude.print('Build the lexer');
  const text = 'finish the "parser", don\'t use -v\n- then test it';
  await claude.print(`/overtime 1h ${text} --budget 5usd`, ['--resume', session]);
  const { task, terms, dueAt, createdAt } = world.record((await world.armed()).id);
  expect([task.text, terms.budgets, Math.round((dueAt - createdAt) / 60_000)]).toEqual([
    text,
    [{ unit: 'usd', value: 5 }],
    60,
  ]);

  const second = await box.json(['schedule', '2', 'hours', 'write', 'the', 'docs']);
  expect(second.task).toBe('write the docs');
  expect(second.notes[0]).toContain('replaces the task "finish the "parser"');
  for (const words of ['cancel that job', 'stauts', '2x write the docs', '1h write docs --task other']) {
    expect((await box.cli(['schedule', ...words.split(' ')])).exitCode, words).toBe(2);
  }
  expect((await box.json(['list'])).map(({ id }) => id)).toEqual([second.id]);
});

test("a budget that the user names replaces the one that /goal armed, and no other of the session's", async (context) => {
  const world = await night(context, { config: { defaultBudget: '0.5usd' } });
  const { claude, api } = world;
  api.answerSide = () => ({ text: '{"ok":true}' });
  const { session_id: session } = await claude.print('/goal the parser is built');
  const typed = async (line) => (await claude.print(line, ['--resume', session])).result;
  expect(await typed('/overtime 1h --dry-run')).toMatch(/session's\s+budget/);
  expect(await typed('/overtime 1h --budget 200usd')).not.toMatch(/session's\s+budget/);

  const costly = (command) => ({ ...bash(command), usage: { output_tokens: 50_000 } });
  api.answer = inTurn(costly('ls'), costly('pwd'), DONE);
  const { id } = await world.box.json(['schedule', 'now', '--session', session]);
  expect((await world.ended(id)).state).toBe('done');
  expect(world.runs()).toHaveLength(3);

  await typed('/budget-arm 30usd');
  expect(await typed('/overtime 1h --budget 200usd --dry-run')).toMatch(/session's\s+budget\s+of\s+\$30/);
});

test('after a night on a copy and a stopped prompt, scheduling goes on from the night', async (context) => {
  const world = await night(context);
  const { box, claude, api } = world;
  const term = await claude.open();
  await term.submit('Build the parser');
  await term.see(/Mock reply.*done \d/s);
  api.answer = () => DONE;
  const job = await world.ended((await box.json(['schedule', 'now'])).id);
  expect(job.runSessionId).not.toBe(job.sessionId);
  await term.submit('What happened?');
  await term.see('Your prompt was not sent');
  const next = async () => (await box.json(['schedule', '1h', '--dry-run'])).sessionId;
  expect(await next()).toBe(job.runSessionId);

  api.answer = () => ({ text: 'Going on here.' });
  await term.submit('Start afresh on the lexer');
  await term.see('Going on here');
  await expect.poll(next).toBe(job.sessionId);
});
