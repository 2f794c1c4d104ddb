import { join } from 'node:path';
import { expect, test } from 'vitest';
import { DENY_RULES } from '../../src/guard/deny-rules.ts';
import { realClaude } from '../support/claude.ts';
import { bash, inTurn } from '../support/mock-api.ts';
import { sandbox } from '../support/sandbox.ts';

test('Claude Code denies a push by these rules alone, and lets a mention of one through', async (context) => {
  const box = sandbox(context);
  const claude = await realClaude(context, box);
  box.git('init', '-q', '--bare', join(box.dir, 'remote.git'));
  const push = `git push ${join(box.dir, 'remote.git')} main`;
  const message = 'Explain git push; sudo is not needed';
  claude.api.answer = inTurn(bash(push), bash(`git commit --allow-empty -m "${message}"`), { text: 'Done' });
  const settings = JSON.stringify({ permissions: { allow: ['Bash'], deny: DENY_RULES } });
  const result = await claude.print('Go', ['--permission-mode', 'acceptEdits', '--settings', settings]);
  expect(result.permission_denials.map((denial) => denial.tool_input.command)).toEqual([push]);
  expect(box.git('log', '-1', '--format=%s')).toBe(message);
});
