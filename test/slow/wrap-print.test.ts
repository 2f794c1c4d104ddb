import { join } from 'node:path';
import { expect, test } from 'vitest';
import { realClaude } from '../support/claude.ts';
import { fakeInhibitor } from '../support/inhibitor.ts';
import { inSeconds } from '../support/mock-api.ts';
import { sandbox } from '../support/sandbox.ts';
import { limitFor } from '../wrapper/rig.ts';

async function machine(context) {
  const box = sandbox(context, { env: { CLAUDE_RESUME_BUFFER: '0' } });
  return { box, ...(await realClaude(context, box)), inhibitor: fakeInhibitor(box) };
}

test('resumes the same session after a piped prompt, and prints only the answer', async (context) => {
  const { box, api, inhibitor } = await machine(context);
  limitFor(api, 3);
  const run = await box.cli(['wrap', '--model', 'sonnet', '-p', 'Build the parser'], { input: 'The grammar' });
  expect(run).toMatchObject({ exitCode: 0, stdout: 'Back at work.' });
  expect(run.stderr).toMatch(/^overtime: hit the 5-hour limit; will resume session/);
  const [first, second] = api.requests;
  expect(second.history.match(/Build the parser|The grammar|proceed/g)).toHaveLength(3);
  expect(second.body.model).toBe(first.body.model);
  await expect.poll(inhibitor.history).toHaveLength(2);
});

test.for([['json'], ['json', '--verbose'], ['stream-json', '--verbose']])(
  'prints what one successful run would, as %s %s',
  async (format, context) => {
    const { box, api } = await machine(context);
    const shape = async () => {
      const { stdout } = await box.cli(['wrap', '-p', 'Go', '--output-format', ...format], { reject: true });
      const events = stdout.split('\n').flatMap((line) => JSON.parse(line));
      expect(new Set(events.map((event) => event.session_id)).size).toBe(1);
      return events.map(({ type, subtype, is_error }) => [type, subtype, is_error]);
    };
    const plain = await shape();
    limitFor(api, 2);
    expect(await shape()).toEqual(plain);
    expect(api.requests).toHaveLength(3);
  },
);

test('goes on in the worktree that the run made', async (context) => {
  const { box, api } = await machine(context);
  limitFor(api, 2);
  const { stdout } = await box.cli(['wrap', '-p', 'Go', '-w', '--output-format', 'json', '--verbose']);
  expect(JSON.parse(stdout)[0].cwd).toContain('/.claude/worktrees/');
  expect(box.git('worktree', 'list').split('\n')).toHaveLength(2);
});

test('gives up after maxRetries, with the failure as Claude Code printed it', async (context) => {
  const { box, api } = await machine(context);
  box.write(join(box.home, '.config/overtime/config.json'), '{ "maxRetries": 1, "retryDelay": "100ms" }');
  api.answer = () => ({ kind: 'five_hour', resetsAt: inSeconds(-5) });
  const run = await box.cli(['wrap', '-p', 'Go']);
  expect(run).toMatchObject({ exitCode: 1, stdout: expect.stringMatching(/^You've hit your 5-hour limit[^\n]*$/) });
  expect([api.requests.length, run.stderr]).toEqual([3, expect.stringContaining('the most allowed')]);
});

test.for([
  [['--resume-dry-run', '-p'], 'dry run: would resume'],
  [['--no-session-persistence', '-p'], 'there is no saved session'],
])('with %j fails at once and says why', async ([flags, why], context) => {
  const { box, api } = await machine(context);
  limitFor(api, 600);
  const run = await box.cli(['wrap', ...flags, 'Go']);
  expect(run).toMatchObject({
    exitCode: 1,
    stdout: expect.stringContaining('limit'),
    stderr: expect.stringContaining(why),
  });
});
