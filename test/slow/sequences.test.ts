import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { bash, inSeconds, inTurn } from '../support/mock-api.ts';
import { DONE, isRun, night } from '../support/night.ts';

test("looking into a session does not revive the job that its run's limit had halted", async (context) => {
  const world = await night(context);
  const job = await world.run(() => ({ kind: 'five_hour' }), ['--until', '10m']);
  const term = await world.claude.open(['--resume', job.sessionId]);
  await term.submit('/exit');
  await term.exited;
  await world.quiet();
  expect((await world.jobs()).map(({ state }) => state)).toEqual(['halted']);
});

test("rescheduling from the old terminal stays with the copy, and with the command line's limits", async (context) => {
  const world = await night(context);
  const { box, api } = world;
  const second = inTurn(bash('touch forbidden'), DONE);
  api.answer = (request) => (isRun(request) ? { text: 'First night.\nOVERTIME: done' } : {});
  const term = await world.claude.open(['--permission-mode', 'acceptEdits', '--disallowedTools', 'Bash(touch:*)']);
  await term.submit('Build the parser');
  await term.see('Mock reply');
  await term.submit('/overtime now');
  const first = await world.ended((await world.armed()).id);

  api.answer = second;
  await term.submit('/overtime 2h');
  await term.see('(in 2h)');
  await term.submit('/overtime 3h');
  await term.see('in place of');
  const [{ id, sessionId }] = await box.json(['list']);
  expect(sessionId).toBe(first.runSessionId);
  await box.cli(['start', id]);
  await world.ended(id);
  expect(world.runs().at(-1).history).toContain('First night');
  expect(existsSync(join(box.project, 'forbidden'))).toBe(false);
});

test('a session that was resumed in another work tree runs there', async (context) => {
  const world = await night(context, { systemd: false });
  const other = join(world.box.home, 'feature');
  world.box.git('worktree', 'add', '-q', '-b', 'feature', other);
  const { session_id: session } = await world.claude.print('Build the parser');
  await world.claude.print('Go on here', ['--resume', session], { cwd: other });
  expect(await world.box.json(['schedule', '--session', session, '--dry-run'])).toMatchObject({
    project: other,
    notes: [],
  });
});

test('a limit soon after an approved plan resumes in the mode that the user chose', async (context) => {
  const world = await night(context);
  const plan = ({ history, system }) => /\/tmp\/ot-[^ "\\]*\/plans\/[\w-]+\.md/.exec(history + system)[0];
  const steps = inTurn(
    (request) => ({ tool: { name: 'Write', input: { file_path: plan(request), content: 'Write the lexer first.' } } }),
    () => ({ tool: { name: 'ExitPlanMode', input: {} } }),
    () => ({ kind: 'five_hour' }),
  );
  world.api.answer = (request) => steps()(request);
  const term = await world.claude.open(['--permission-mode', 'plan']);
  await term.submit('Build the parser');
  await term.see(/1\. Yes/);
  // A dialog ignores keys for its first moments.
  await expect.poll(() => world.api.requests.length > 2 || term.press('2'), { interval: 700 }).toBe(true);
  const { setup, task } = world.record((await world.armed()).id);
  expect(setup.permissionMode).not.toBe('plan');
  expect(task.text).toContain('Write the lexer first.');
});

test('leaving plan mode after /overtime grants no more than the session has', async (context) => {
  const world = await night(context);
  const { box, claude } = world;
  const { session_id: session } = await claude.print('Plan the parser', ['--permission-mode', 'plan']);
  const { id } = await box.json(['schedule', '1h']);
  const term = await claude.open(['--resume', session, '--permission-mode', 'manual']);
  world.api.answer = () => ({ text: 'An answer.' });
  await term.submit('One question');
  await term.see('An answer.');
  await term.close();
  box.write('draft.txt', 'mine');
  world.api.answer = inTurn(bash("node -e \"fs.writeFileSync('ran', '')\""), DONE);
  await box.cli(['start', id]);
  await world.ended(id);
  expect(world.runs()).toHaveLength(2);
  expect(box.git('status', '--porcelain')).toBe('?? draft.txt');
});

test('a prompt withdrawn with Esc is not the task, and a job stays in sight after /clear', async (context) => {
  const world = await night(context);
  world.api.answer = ({ turn }) => ({ hang: turn.includes('Drop') });
  const term = await world.claude.open();
  await term.submit('Build the parser');
  await term.see('Mock reply');
  await term.submit('Drop the old tables');
  await expect.poll(() => world.api.requests).toHaveLength(2);
  term.press('\x1b');
  await expect.poll(term.screen).toMatch(/─\n❯.Drop the old tables/);
  term.press('\x15');
  await term.submit('/overtime 2h');
  const { id } = await world.armed();
  expect(readFileSync(world.jobFile(id, 'job.json'), 'utf8')).not.toContain('Drop');
  await term.see('/overtime cancel');
  await term.submit('/clear');
  await term.see(`overtime-ctl cancel ${id}`);
});

test('after Esc the status line stops promising a resume, and the job ends long before it is due', async (context) => {
  const world = await night(context);
  world.api.answer = () => ({ kind: 'five_hour', resetsAt: inSeconds(3600) });
  const term = await world.claude.open();
  await term.submit('Build the parser');
  const { id } = await world.armed();
  await term.see('automatically');
  term.press('\x1b');
  await expect.poll(() => existsSync(world.jobFile(id, 'final')), { timeout: 45_000 }).toBe(true);
  expect((await world.box.json(['status'])).job.state).toBe('cancelled');
});
