import { appendFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { checksGoal } from '../../src/budget/goal-checks.ts';

const goal = (met) => `${JSON.stringify({ type: 'attachment', attachment: { type: 'goal_status', met } })}\n`;
const WORK = `${JSON.stringify({ type: 'user', message: { content: 'work '.repeat(200) } })}\n`.repeat(500);

test('a goal is open from its row until it is met, however much lies between, and a rewrite is read afresh', () => {
  const transcript = join(process.env.HOME, 'session.jsonl');
  const after = (text, write = appendFileSync) => {
    write(transcript, text);
    return checksGoal({ hook_event_name: 'Stop', session_id: 'goal', transcript_path: transcript });
  };
  expect([WORK, goal(false) + WORK, WORK, '', goal(true) + WORK, WORK].map((text) => after(text))).toEqual([
    false,
    true,
    true,
    true,
    false,
    false,
  ]);
  expect(after(goal(false), writeFileSync)).toBe(true);
});
