import { join } from 'node:path';
import { expect, test } from 'vitest';
import { opensInAutoMode } from '../../src/claude/config/default-mode.ts';
import { taskFrom } from '../../src/lifecycle/queue/task-options.ts';
import { HOUR } from '../../src/system/clock.ts';
import { aJob, NOW } from '../support/job.ts';
import { sandbox } from '../support/sandbox.ts';

test('what cannot be queued gets one line, and leaves nothing', async (context) => {
  const box = sandbox(context);
  box.write(join(box.bin, 'claude'), `#!/bin/sh\necho '{"loggedIn":true,"authMethod":"claude.ai"}'\n`, 0o755);
  const plant = (id, queue) => {
    const job = aJob({ id, setup: { configDir: box.claudeDir }, queue: { night: 'n', at: NOW, rank: 1, ...queue } });
    box.write(join(box.state, 'jobs', id, 'job.json'), JSON.stringify(job));
    box.write(join(box.state, 'jobs', id, 'parked'), 'It was stopped.');
  };
  const refusal = async (...args) => {
    const { failed, stdout, stderr } = await box.cli(['add', ...args]);
    expect([failed, stdout, stderr.split('\n').length]).toEqual([true, '', 1]);
    return stderr;
  };
  plant('hen', { after: 'egg' });
  plant('egg', { after: 'hen' });
  plant('gone');
  box.write(join(box.state, 'jobs/gone/final'), `failed\n${Date.now()}\nIt broke.\n`);

  expect(await refusal(' ')).toMatch(/task is empty/);
  expect(await refusal('-')).toMatch(/task is empty/);
  expect(await refusal('Go', '--after', 'nope')).toMatch(/no job "nope"/);
  expect(await refusal('Go', '--after', 'hen')).toMatch(/circle: hen waits for egg waits for hen/);
  expect(await refusal('Go', '--after', 'gone')).toMatch(/gone is done, and that ended as failed/);
  expect(await refusal('Go', '--branch', 'main')).toMatch(/main is taken/);
  expect((await box.cli(['add', 'Go'], { cwd: box.home })).stderr).toMatch(/home is no project.*--here\.$/);
  for (let index = 2; index < 250; index++) plant(`t${index}`);
  expect(await refusal('Go')).toMatch(/full: it holds 250 tasks/);
  expect(await box.json(['list'])).toHaveLength(250);
});

test.each([
  [['Fix', 'it'], { at: ['2', 'hours'] }],
  [[], { at: ['2', 'hours', 'Fix it'] }],
  [[''], { at: ['2h', 'Fix', 'it'] }],
  [[], { at: ['2h'], until: ['3h', 'Fix it'] }],
])('the task %j may also follow a time, as in %j', (words, flags) => {
  expect(taskFrom(words, flags, NOW, (typed) => typed)).toMatchObject({ task: 'Fix it', when: NOW + 2 * HOUR });
});

test.for([
  [{ permissions: { defaultMode: 'auto' }, model: 'opus' }, true],
  [{ permissions: { defaultMode: 'acceptEdits' } }, false],
  [{ permissions: { defaultMode: 'auto', disableAutoMode: 'disable' } }, false],
  [{ permissions: { defaultMode: 'auto' }, model: 'haiku' }, false],
])('with the settings %j, auto mode is %s', ([settings, auto], context) => {
  const box = sandbox(context);
  box.write('.claude/settings.local.json', JSON.stringify(settings));
  expect(opensInAutoMode(box.project, {})).toBe(auto);
});
