import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { need } from '../support/needs.ts';
import { ROOT, sandbox } from '../support/sandbox.ts';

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

test("--allow and Claude Code's specific rules let a wipe through, and a repository's overtime.json does not", async (context) => {
  const box = sandbox(context);
  box.write('.claude/overtime.json', JSON.stringify({ allow: ['dropdb'] }));
  box.write('.claude/settings.local.json', JSON.stringify({ permissions: { allow: ['Bash(dropdb crm:*)'] } }));
  const check = (input, ...flags) => box.json(['check', 'command', ...flags], { input });
  expect(await check('dropdb shop')).toMatchObject({ block: true, kind: 'data' });
  expect(await check('dropdb shop; dropdb crm', '--allow', 'dropdb shop')).toMatchObject({ block: false });
});

test('two spellings of an accented name are one folder only where the file system says so', async (context) => {
  const box = sandbox(context);
  need(context, (await box.run('unshare', ['-rm', 'true'])).exitCode === 0, 'mount namespaces');
  const [decomposed, composed] = ['NFD', 'NFC'].map((form) => join(box.home, 'café'.normalize(form)));
  for (const folder of [decomposed, composed]) mkdirSync(folder, { recursive: true });
  const check = [process.execPath, join(ROOT, 'dist/cli.cjs'), 'check', 'command', '--project', decomposed];
  const script = 'mount --bind "$1" "$2" && shift 2 && exec "$@"';
  const input = `rm -rf ${composed}/build`;
  const asOnMac = await box.run('unshare', ['-rm', 'sh', '-c', script, 'sh', decomposed, composed, ...check], {
    input,
  });
  expect(asOnMac.stdout).toContain('Allowed');
  expect((await box.run(check[0], check.slice(1), { input })).stdout).toContain('outside the project');
});
