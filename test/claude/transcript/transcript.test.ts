import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { readActivity, readBuiltInWait } from '../../../src/claude/transcript/activity.ts';
import { historyOf, taskOf } from '../../../src/run/briefing/task.ts';
import { writeAtomic } from '../../../src/system/files.ts';

const home = (...parts) => join(process.env.HOME, ...parts);
const user = (content, more) => ({ type: 'user', message: { role: 'user', content }, entrypoint: 'cli', ...more });
const reply = (more) => ({
  type: 'assistant',
  message: { model: 'claude-opus-5-6', content: [] },
  gitBranch: 'main',
  ...more,
});
const failure = () => reply({ isApiErrorMessage: true, error: 'rate_limit' });
const notice = (content) => ({ type: 'system', subtype: 'informational', content });
const attachment = (fields) => ({ type: 'attachment', attachment: fields });

/** Row n is written at second n + 1. */
function transcript(...rows) {
  const stamp = (row, index) => JSON.stringify({ timestamp: new Date((index + 1) * 1000).toISOString(), ...row });
  writeAtomic(
    home('s.jsonl'),
    rows.map((row, index) => (typeof row === 'string' ? row : stamp(row, index))).join('\n'),
    { durable: false },
  );
  return home('s.jsonl');
}

test('a failure stands until a model answers, whatever filler Claude Code writes', () => {
  const filler = reply({ message: { model: '<synthetic>', content: 'No response requested.' } });
  expect(readActivity(transcript(reply(), failure(), user('again'), filler)).failure).toBeDefined();
  expect(readActivity(transcript(failure(), user('again'), reply())).failure).toBeUndefined();
  expect(readActivity(transcript(failure(), reply({ isSidechain: true }))).failure).toBeDefined();
});

test('only the newest word on the built-in wait since the last failure counts', () => {
  const armed = notice('Usage limit reached · set to continue automatically at 6:39am');
  const cancelled = notice('Automatic continue cancelled · /rate-limit-options to wait again');
  const again = user('<local-command-stdout>Claude Code will continue automatically at 6:39am');
  const state = (...rows) => readBuiltInWait(transcript(...rows))?.state;
  expect(state(failure(), armed)).toBe('armed');
  expect(state(failure(), armed, cancelled)).toBe('cancelled');
  expect(state(failure(), armed, cancelled, again)).toBe('armed');
  expect(state(failure(), armed, cancelled, user('retry'), failure())).toBeUndefined();
  expect(state(failure(), armed, notice('Automatic continue cancelled · Claude Code exited during the wait'))).toBe(
    'exited',
  );
});

test('a typed turn is one that a person began since then and a model answered', () => {
  const typedAt = (...rows) => readActivity(transcript(user('old'), reply(), ...rows), 3000).typedTurnAt;
  expect(typedAt(user('new'), reply())).toBe(3000);
  expect(typedAt(user('new'), failure())).toBeUndefined();
  expect(typedAt(user('stopped by a hook'), reply({ entrypoint: 'sdk-cli' }))).toBeUndefined();
  expect(typedAt(user('stopped by a hook'), user('<bash-input>ls</bash-input>'), reply())).toBeUndefined();
  expect(
    typedAt(user('new'), failure(), user('[overtime] go', { entrypoint: 'sdk-cli' }), reply({ entrypoint: 'sdk-cli' })),
  ).toBeUndefined();
  expect(typedAt(user('Continue', { origin: { kind: 'auto-continuation' } }), reply())).toBeUndefined();
  expect(typedAt(user([{ type: 'tool_result', content: 'ok' }]), reply())).toBeUndefined();
});

test('the task holds the goal, the plan, open tasks and real requests, and nothing of ours', () => {
  writeAtomic(home('plan.md'), '1. Lexer\n2. Parser');
  writeAtomic(home('.claude/tasks/s/1.json'), JSON.stringify({ subject: 'Lexer', status: 'completed' }));
  writeAtomic(home('.claude/tasks/s/2.json'), JSON.stringify({ subject: 'Parser', status: 'pending' }));
  const file = transcript(
    user('Build a parser', { permissionMode: 'default' }),
    reply(),
    attachment({ type: 'plan_mode', planFilePath: home('plan.md') }),
    attachment({ type: 'goal_status', met: false, condition: 'tests pass' }),
    user('continue'),
    reply(),
    user('/overtime 2h'),
    user('<task-notification>done</task-notification>'),
    user('[overtime] Resumed.', { entrypoint: 'sdk-cli', permissionMode: 'acceptEdits' }),
  );
  const history = historyOf({ id: 's', transcript: file });
  const { summary, text } = taskOf('s', history);
  expect(history.mode.name).toBe('default');
  expect(summary).toBe('tests pass');
  expect(text).toMatch(
    /^Goal:\ntests pass\n\nPlan .*\n1\. Lexer\n2\. Parser\n\nOpen tasks:\n- Parser\n\n.*\n> Build a parser$/,
  );
});

test('requests that the user has withdrawn or rewound are not the task', () => {
  const requests = (...rows) => historyOf({ id: 's', transcript: transcript(...rows) }).requests;
  const turn = (text, parentUuid) => [user(text, { parentUuid }), reply()];
  expect(requests(...turn('first', 'a'), user('withdrawn', { parentUuid: 'b' }))).toEqual(['first']);
  expect(requests(...turn('first', 'a'), ...turn('wrong', 'b'), ...turn('worse', 'c'), ...turn('better', 'b'))).toEqual(
    ['better', 'first'],
  );
});

test('the request behind a turn of thousands of steps is still found', () => {
  const first = user('Build it', { permissionMode: 'plan' });
  const history = historyOf({
    id: 's',
    transcript: transcript(first, ...Array(5000).fill(reply()), user('Test it', { permissionMode: 'auto' }), reply()),
  });
  expect(history).toMatchObject({ requests: ['Test it', 'Build it'], mode: { name: 'auto' } });
});

test('torn lines and rows of any shape change nothing about the rest', () => {
  const odd = fc.record({
    type: fc.constantFrom('user', 'assistant', 'attachment'),
    message: fc.jsonValue(),
    attachment: fc.jsonValue(),
    origin: fc.jsonValue(),
  });
  const torn = fc.nat(60).map((length) => JSON.stringify(reply()).slice(0, length));
  fc.assert(
    fc.property(fc.array(fc.oneof(odd, torn)), torn, (junk, tail) => {
      const file = transcript(...junk, user('Build it'), failure(), tail);
      expect(readActivity(file, 0).failure?.error).toBe('rate_limit');
      expect(readBuiltInWait(file)).toBeUndefined();
      expect(historyOf({ id: 's', transcript: file }).requests[0]).toBe('Build it');
    }),
  );
});
