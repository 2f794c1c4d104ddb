import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { night } from '../support/night.ts';

test('fifty hooks at once on one limited session make one job, one snapshot and one notification', async (context) => {
  const world = await night(context);
  const { box, claude } = world;
  await box.cli(['uninstall']);
  world.api.answer = () => ({ kind: 'five_hour' });
  const session = randomUUID();
  const term = await claude.open(['--session-id', session]);
  await term.submit('Build the parser');
  await term.see("You've hit your 5-hour limit");
  await term.close();

  await box.cli(['install']);
  const { hooks } = JSON.parse(readFileSync(join(box.claudeDir, 'settings.json'), 'utf8'));
  const common = {
    session_id: session,
    transcript_path: claude.transcript(session),
    cwd: box.project,
    error: 'rate_limit',
  };
  const fired = Array.from({ length: 50 }, (_, index) => {
    const event = index % 5 === 0 ? 'SessionEnd' : 'StopFailure';
    const input = JSON.stringify({ ...common, hook_event_name: event });
    return box.run('sh', ['-c', hooks[event][0].hooks[0].command], {
      input,
      env: { CLAUDE_CODE_SESSION_ATTENDED: '1' },
    });
  });
  expect(
    new Set((await Promise.all(fired)).map(({ exitCode, stdout, stderr }) => `${exitCode}${stdout}${stderr}`)),
  ).toEqual(new Set(['0']));
  await world.quiet();

  expect((await world.jobs()).map(({ state }) => state)).toEqual(['waiting']);
  expect(await box.json(['restore'])).toHaveLength(1);
  expect(world.notifications().match(/^[\w-]+: You hit/gm)).toEqual(['scheduled: You hit']);
});
