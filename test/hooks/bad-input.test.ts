import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { aJob } from '../support/job.ts';
import { ROOT, sandbox } from '../support/sandbox.ts';

const FIELDS = [
  'prompt',
  'source',
  'reason',
  'error',
  'tool_name',
  'tool_input',
  'tool_response',
  'tool_calls',
  'agent_id',
  'effort',
];

function payloads(box, event) {
  const base = {
    hook_event_name: event,
    session_id: 's',
    transcript_path: join(box.dir, 'none.jsonl'),
    cwd: box.project,
  };
  const odd = fc.dictionary(fc.constantFrom(...FIELDS), fc.jsonValue({ maxDepth: 2 }), { minKeys: 1, maxKeys: 3 });
  const records = [{ session_id: '../../escape' }, { transcript_path: box.dir, cwd: '/nowhere' }, ...fc.sample(odd, 4)];
  return ['', '{"torn', '['.repeat(100_000), ...records.map((fields) => JSON.stringify({ ...base, ...fields }))];
}

test('whatever it is given, no hook of an attended session blocks the user', async (context) => {
  const box = sandbox(context);
  await box.cli(['install'], { reject: true });
  box.write(join(box.home, '.config/overtime/config.json'), '{ broken');
  box.write(join(box.state, 'sessions/s/handover.json'), 'torn');
  const { hooks } = JSON.parse(readFileSync(join(box.claudeDir, 'settings.json'), 'utf8'));
  const env = { CLAUDE_CODE_SESSION_ID: 's', BURNSTOP_BUDGET: '$5' };

  for (const [event, [group]] of Object.entries(hooks)) {
    const runs = payloads(box, event).map((input) => box.run('sh', ['-c', group.hooks[0].command], { input, env }));
    for (const { exitCode, stdout, stderr } of await Promise.all(runs)) {
      const reply = JSON.parse(stdout || '{}');
      expect({ event, exitCode, stderr, denied: reply.hookSpecificOutput?.permissionDecision }).toEqual({
        event,
        exitCode: 0,
        stderr: '',
      });
      // That hook runs only for our own commands, which it always answers in the model's place.
      if (event !== 'UserPromptExpansion') expect(reply.continue).toBeUndefined();
    }
  }
});

test("a run's guard refuses what it cannot judge", async (context) => {
  const box = sandbox(context);
  const job = aJob({ tree: { top: box.project, git: true, at: 0 } });
  box.write(join(box.state, 'jobs', job.id, 'job.json'), JSON.stringify(job));
  const call = {
    hook_event_name: 'PreToolUse',
    session_id: 's',
    transcript_path: '',
    cwd: box.project,
    tool_name: 'Bash',
  };
  const ls = JSON.stringify({ ...call, tool_input: { command: 'ls' } });
  const decision = async (input, id = job.id) => {
    const { stdout } = await box.run('node', [join(ROOT, 'dist/hook-run-guard.cjs')], {
      input,
      env: { OVERTIME_JOB: id },
    });
    return JSON.parse(stdout || '{}').hookSpecificOutput?.permissionDecision;
  };
  expect(await decision(ls)).toBeUndefined();
  expect(await decision(ls, 'gone')).toBe('deny');
  expect(await decision(ls.slice(0, -5))).toBe('deny');
  expect(await decision(JSON.stringify({ ...call, tool_input: { command: 7 } }))).toBe('deny');
});

test('a hook waits for a payload that is slow to come, whatever libraries it has loaded', async (context) => {
  const box = sandbox(context);
  const payload = JSON.stringify({
    hook_event_name: 'SessionEnd',
    session_id: 's',
    transcript_path: '',
    cwd: box.project,
  });
  const script = 'printf %s "$1"; sleep 1; printf %s "$2"';
  const args = [
    '-c',
    `{ ${script}; } | node "$0"`,
    join(ROOT, 'dist/hook-limit-struck.cjs'),
    payload.slice(0, 9),
    payload.slice(9),
  ];
  expect(await box.run('sh', args)).toMatchObject({ exitCode: 0, stdout: '', stderr: '' });
});
