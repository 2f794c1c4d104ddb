import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { startingFolder } from '../../../src/claude/sessions/find-session.ts';
import { copySession } from '../../../src/claude/transcript/copy.ts';
import { sandbox } from '../../support/sandbox.ts';

test('a row that holds line separators is read and copied whole', async (context) => {
  const row = (sessionId) =>
    `${JSON.stringify({ type: 'user', sessionId, cwd: '/é', text: '\u2028é\u2029\x85😀'.repeat(20_000) })}\n`;
  const transcript = sandbox(context).write('first.jsonl', row('first'));
  const copy = await copySession({ id: 'first', transcript });
  expect(readFileSync(copy.transcript, 'utf8') === row(copy.id)).toBe(true);
  expect(await startingFolder(transcript)).toBe('/é');
});
