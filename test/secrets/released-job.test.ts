import { join } from 'node:path';
import { expect, test } from 'vitest';
import { aJob } from '../support/job.ts';
import { sandbox } from '../support/sandbox.ts';

test('a job that ended under version 0.1 shows no secret, not even the half that its headline has', async (context) => {
  const box = sandbox(context);
  const token = `ghp_PLANT${'a1B2'.repeat(8)}`;
  const task = { summary: `Release it with ${token.slice(0, 20)}…`, text: `Release it with ${token}`, given: true };
  const job = aJob({ task });
  box.write(join(box.state, 'jobs', job.id, 'job.json'), JSON.stringify(job));
  box.write(join(box.state, 'jobs', job.id, 'final'), `blocked\n${Date.now()}\n${token} has expired\n`);
  for (const verb of [
    ['list', '--all'],
    ['report', job.id],
  ]) {
    const shown = JSON.stringify(await box.json(verb));
    expect(shown).toContain('Release it with [secret]');
    expect(shown).not.toContain('PLANT');
  }
});
