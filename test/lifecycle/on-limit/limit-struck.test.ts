import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { ROOT, sandbox } from '../../support/sandbox.ts';
import { spendingSession } from '../../support/spending.ts';

test('limits that strike subagents and side requests schedule nothing while the parent carries on', async (context) => {
  const box = sandbox(context, { env: { CLAUDE_CODE_SESSION_ATTENDED: '1' } });
  const notified = join(box.dir, 'notified');
  const settings = { notify: false, notifyCommand: `touch ${notified}` };
  box.write(join(box.home, '.config/overtime/config.json'), JSON.stringify(settings));
  box.write('draft.txt', 'Not yet committed\n');
  const session = spendingSession(box.claudeDir, box.project);
  session.spend(1);

  const failure = {
    hook_event_name: 'StopFailure',
    error: 'rate_limit',
    last_assistant_message: "You've hit your 5-hour limit · resets 3am (UTC)",
  };
  await Promise.all(
    ['a1', 'a2', undefined, undefined].map((agent_id) => {
      const input = JSON.stringify(session.payload({ ...failure, agent_id }));
      return box.run('node', [join(ROOT, 'dist/hook-limit-struck.cjs')], { input, reject: true });
    }),
  );
  expect([await box.json(['list', '--all']), existsSync(notified)]).toEqual([[], false]);
  expect((await box.cli(['restore'])).stdout.match(/a subagent hit the 5-hour limit/g)).toHaveLength(1);
});
