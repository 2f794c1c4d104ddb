import { expect, test } from 'vitest';
import { sandbox } from '../support/sandbox.ts';

test('check command explains a refusal, for the current folder by default', async (context) => {
  const box = sandbox(context);
  const { stdout, exitCode } = await box.cli(['check', 'command'], { input: 'rm -rf .git\r\n' });
  expect(stdout).toContain(`Blocked (delete): ${box.project}/.git is part of the repository's history.`);
  expect(exitCode).toBe(0);
});

test("an imagined project is judged with its owner's home folder", async (context) => {
  const box = sandbox(context);
  const check = (input) => box.json(['check', 'command', '--project', '/home/dev/shop'], { input });
  expect(await check('rm -rf ~/shop/dist')).toMatchObject({ block: false, kind: null });
  expect(await check('rm -rf ~/shop')).toMatchObject({ block: true, kind: 'delete' });
});
