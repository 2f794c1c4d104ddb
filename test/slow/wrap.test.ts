import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { realClaude } from '../support/claude.ts';
import { fakeInhibitor } from '../support/inhibitor.ts';
import { inSeconds, inTurn } from '../support/mock-api.ts';
import { CLI, sandbox } from '../support/sandbox.ts';
import { claimed, inTerminal, limitFor, prompted, script } from '../wrapper/rig.ts';

async function machine(context) {
  const box = sandbox(context);
  return { box, ...(await realClaude(context, box)), inhibitor: fakeInhibitor(box) };
}

test('says when, stays awake, and types once after the reset; a reply about limits starts nothing', async (context) => {
  const { box, api, inhibitor } = await machine(context);
  const limit = limitFor(api, 5);
  const term = await prompted(box);
  await term.see(/overtime: will type "proceed" at \d\d:\d\d.*held awake, if/);
  expect([claimed(box), inhibitor.held().length]).toEqual([true, 1]);

  await term.see('Back at work.');
  expect(api.requests[1].at).toBeGreaterThan(limit.at + 1000);
  expect(api.requests[1].turn).toContain('proceed');
  api.answer = () => ({
    text: "You've hit your 5-hour limit · resets 3pm (UTC)\n\nRate limit exceeded, try again in 1s",
  });
  await term.submit('Quote the rate limit messages');
  await term.see('try again in 1s');
  await sleep(3000);
  expect(term.screen()).not.toContain('overtime:');
  expect([api.requests.length, claimed(box), inhibitor.held()]).toEqual([3, false, []]);
  await term.submit('/exit');
  expect(await term.exited).toMatchObject({ exitCode: 0 });
});

test('leaves the weekly menu safely once the wall clock has jumped past the reset', async (context) => {
  const { box, api } = await machine(context);
  api.answer = inTurn({ kind: 'seven_day', resetsAt: inSeconds(3 * 86_400) }, { text: 'Back at work.' });
  const clock = 'const { now } = Date; process.on("SIGALRM", () => { Date.now = () => now() + 4 * 86_400_000; });';
  const flags = ['--resume-text', '3 more steps', '--permission-mode', 'acceptEdits'];
  const term = inTerminal(box, 'node', ['--require', box.write('clock.cjs', clock), CLI, 'wrap', ...flags]);
  await term.see('❯');
  await term.submit('Build the parser');
  await term.see(/overtime: will type "3 more steps" at \w{3} \d\d:\d\d.*Upgrade your plan/s);
  term.child.kill('SIGALRM');
  await term.see(/❯ 3 more steps\s+● Back at work/);
  expect(api.requests).toHaveLength(2);
});

test('tries again if the limit still stands, with a piped prompt and behind a launcher', async (context) => {
  const { box, api, file } = await machine(context);
  api.answer = () =>
    api.requests.length > 2 ? { text: 'Back at work.' } : { kind: 'five_hour', resetsAt: inSeconds(2) };
  const env = { CLAUDE_RESUME_BIN: script(box, `${file} "$@"; exit $?`, join(box.bin, 'launcher')) };
  const shell = `echo Build the parser | node ${CLI} wrap --resume-buffer=0 --permission-mode acceptEdits`;
  const term = inTerminal(box, 'sh', ['-c', shell], { env });
  await term.see('Back at work.');
  expect(api.requests[0].turn).toContain('Build the parser');
  expect([term.screen().match(/❯ proceed/g).length, api.requests.length]).toEqual([2, 3]);
  await term.submit('/exit');
  expect(await term.exited).toMatchObject({ exitCode: 0 });
});

test('types nothing over a half-written prompt', async (context) => {
  const { box, api } = await machine(context);
  limitFor(api, 4);
  const term = await prompted(box);
  await term.see('overtime: will type');
  term.press('and also');
  await term.see('overtime: not resuming: a half-written prompt is in the way');
  expect(term.screen()).toMatch(/❯\sand also\s*\n/);
  expect([api.requests.length, claimed(box)]).toEqual([1, false]);
});

test('stands down when the user resumes by hand, or cancels the wait', async (context) => {
  const { box, api } = await machine(context);
  limitFor(api, 600);
  const term = await prompted(box);
  await term.see('overtime: will type');
  api.answer = () => ({ text: 'Back at work.' });
  await term.submit('Go on');
  await term.see('Back at work.');
  await expect.poll(() => claimed(box)).toBe(false);

  limitFor(api, 900);
  await term.submit('And the tests');
  await term.see('overtime: will type');
  term.press('\x1b');
  await term.see('overtime: not resuming: you cancelled the wait');
  expect(claimed(box)).toBe(false);
});

test('a dry run says what it would type, and neither types nor claims', async (context) => {
  const { box, api, inhibitor } = await machine(context);
  limitFor(api, 2);
  const term = await prompted(box, ['--resume-buffer=0'], { env: { CLAUDE_RESUME_DRY_RUN: '1' } });
  await term.see('overtime: dry run: would have typed "proceed"');
  await sleep(1500);
  expect([api.requests.length, claimed(box), inhibitor.history()]).toEqual([1, false, []]);
});

test('the keep-awake lock dies with a killed wrapper', async (context) => {
  const { box, api, inhibitor } = await machine(context);
  limitFor(api, 600);
  const term = await prompted(box);
  await expect.poll(inhibitor.held).toHaveLength(1);
  await term.close('SIGKILL');
  await expect.poll(() => [inhibitor.held(), readdirSync(join(box.state, 'jobs'))]).toEqual([[], []]);
});

test('Ctrl-Z gives the shell back, and fg the session', async (context) => {
  const { box } = await machine(context);
  const term = inTerminal(box, 'bash', ['--norc']);
  await term.submit(`node ${CLI} wrap --permission-mode acceptEdits`);
  await term.see('accept edits on');
  term.press('\x1a');
  await term.see('Stopped');
  await term.submit('echo $((6 * 7))');
  await term.see(/^42$/m);
  await term.submit('fg');
  await term.see('accept edits on');
  await term.submit('Say hello');
  await term.see('Mock reply.');
});
