import { expect, test } from 'vitest';
import { bash, inTurn } from '../support/mock-api.ts';
import { DONE, night } from '../support/night.ts';

test('work that could not be committed, and a question, reach the user as what they are', async (context) => {
  const world = await night(context);
  const { box, claude } = world;
  box.write('.git/hooks/pre-commit', '#!/bin/sh\nexit 1\n', 0o755);
  box.write('draft.txt', 'Evening\n');
  const done = await world.run(inTurn(bash('echo Night >> draft.txt'), DONE));
  expect(done.outcome).toBe(
    'The agent says it is done; not checked. It left its work in 1 file uncommitted (draft.txt).',
  );
  expect((await box.cli(['report', '--uncommitted'])).stdout).toMatch(/\n Evening\n\+Night$/);

  const { id } = await world.run(() => ({ text: 'Half of it is in.\nOVERTIME: blocked: Tabs or spaces?' }));
  const answer = `Answer it: overtime-ctl reply ${id} "your answer"`;
  await expect.poll(world.notifications).toContain(`needs-you: Blocked: Tabs or spaces?\n${answer}`);
  const { result } = await claude.print('/overtime report --all', [], { cwd: box.dir });
  expect(result).toMatch(/1 needs you, 1 done but unchecked.*It asks: Tabs or spaces\?.*1 file uncommitted/s);
  expect(result).toContain(answer);
  expect((await claude.print('/overtime list')).result).toContain('Night:');
});
