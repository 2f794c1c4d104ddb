import { join } from 'node:path';
import { expect, test } from 'vitest';
import { sandbox } from '../support/sandbox.ts';

test('set, get, list and unset, with the source of each value', async (context) => {
  const box = sandbox(context, { env: { CLAUDE_RESUME_BUFFER: '10' } });
  const theirs = box.write('.claude/overtime.json', '{"maxRetries": 1, "allowCredits": true}');
  await box.cli(['config', 'set', 'jobBudget', '$5']);
  expect((await box.cli(['config', 'get', 'jobBudget'])).stdout).toBe('$5');
  expect((await box.cli(['config', 'set', 'buffer', '2m'])).stdout).toContain('CLAUDE_RESUME_BUFFER overrides');

  const { stdout, stderr } = await box.cli(['config', '--json']);
  const entries = Object.fromEntries(JSON.parse(stdout).map(({ key, value, source }) => [key, [value, source]]));
  expect(entries).toMatchObject({
    jobBudget: [{ unit: 'usd', value: 5 }, join(box.home, '.config/overtime/config.json')],
    buffer: [10_000, 'CLAUDE_RESUME_BUFFER'],
    maxRetries: [1, theirs],
    allowCredits: [false, 'default'],
    reserve: [null, 'default'],
  });
  expect(stderr).toContain('Ignored allowCredits');
  expect((await box.cli(['config', 'unset', 'jobBudget'])).stdout).toContain('jobBudget is unset.');
});

test.for([
  ['get bufer', 'Did you mean buffer?'],
  ['set BURNSTOP_BUDGET 5usd', 'Did you mean sessionBudget?'],
  ['set scheduler sytemd', 'Did you mean systemd?'],
  ['set jobBudget -5', 'above zero'],
  ['sett buffer 1', 'Did you mean config set?'],
])('config %s is a misuse', async ([words, message], context) => {
  const { exitCode, stderr } = await sandbox(context).cli(['config', ...words.split(' ')]);
  expect([exitCode, stderr]).toEqual([2, expect.stringContaining(message)]);
});

test('set and unset repair a file that list refuses', async (context) => {
  const box = sandbox(context);
  box.write(join(box.home, '.config/overtime/config.json'), '{"buffer": "soon", "notfy": false}');
  expect((await box.cli(['config'])).exitCode).toBe(1);
  await box.cli(['config', 'set', 'buffer', '1m']);
  await box.cli(['config', 'unset', 'notfy']);
  expect((await box.cli(['config'])).stdout).toMatch(/^buffer +1m +\/.*config.json$/m);
});

test('settings that are saved at the same moment are all kept', async (context) => {
  const box = sandbox(context);
  const keys = ['maxRetries', 'keepDays', 'warnAt', 'batteryFloor', 'reserve', 'buffer', 'catchUp', 'retryDelay'];
  const saves = [...keys.map((key) => ['config', 'set', key, '7']), ['budget', 'default', '7usd']];
  await Promise.all(saves.map((args) => box.cli(args, { reject: true })));
  const saved = (await box.json(['config'])).filter(({ source }) => source.endsWith('config.json'));
  expect(saved.map(({ key }) => key).sort()).toEqual([...keys, 'defaultBudget'].sort());
});
