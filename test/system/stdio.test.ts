import { expect, test } from 'vitest';
import { sandbox } from '../support/sandbox.ts';

test.for(['limit', 'command'])('check %s refuses an input of over 16 MB', async (what, context) => {
  const result = await sandbox(context).cli(['check', what], { input: 'x'.repeat(17 * 1024 * 1024) });
  expect(result).toMatchObject({ exitCode: 2, stdout: '', stderr: 'The input is over 16 MB, the most that is read.' });
});
