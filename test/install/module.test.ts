import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { sandbox } from '../support/sandbox.ts';

function machine(context) {
  const box = sandbox(context, { env: { OVERTIME_MODULE: '' } });
  const folder = join(box.claudeDir, 'skills/overtime-ctl');
  const run = (...args) => box.cli(args, { reject: true });
  const diagnosis = async () => /^.* module .*$/m.exec((await box.cli(['doctor'])).stdout)[0];
  return { box, folder, run, diagnosis, userCommand: join(box.claudeDir, 'commands/overtime.md') };
}

test('install puts the module in place, and uninstall leaves nothing of it', async (context) => {
  const { box, folder, run, diagnosis } = machine(context);
  expect((await box.json(['install', '--dry-run'])).changed).toContain(folder);
  expect(existsSync(folder)).toBe(false);
  await run('install');
  expect((await box.json(['install'])).changed).toEqual([]);
  expect(await diagnosis()).toContain('The module is in place');
  box.write(join(folder, 'hooks/module.js'), '// An older one');
  expect(await diagnosis()).toContain('out of date');
  await run('uninstall');
  expect(readdirSync(box.claudeDir)).toEqual([]);
});

test("the commands lie with the module, and among the user's own without it", async (context) => {
  const { folder, run, diagnosis, userCommand } = machine(context);
  const places = () => [join(folder, 'commands/overtime.md'), userCommand].map((path) => existsSync(path));
  await run('config', 'set', 'module', 'false');
  await run('install');
  expect(places()).toEqual([false, true]);
  expect(await diagnosis()).toContain('the module setting is off');
  await run('config', 'unset', 'module');
  expect(await diagnosis()).toContain('not installed');
  const { stdout } = await run('install');
  expect(stdout).toContain(`${userCommand} (removed)\n  `);
  expect(stdout).toContain(`${folder}\n`);
  expect(places()).toEqual([true, false]);
});

test("a folder of the user's by the same name is left alone", async (context) => {
  const { box, folder, run, diagnosis, userCommand } = machine(context);
  const theirs = box.write(join(folder, 'SKILL.md'), 'Mine');
  await run('install');
  expect(existsSync(userCommand)).toBe(true);
  expect(await diagnosis()).toContain('is your own');
  await run('uninstall');
  expect([readdirSync(folder), readFileSync(theirs, 'utf8')]).toEqual([['SKILL.md'], 'Mine']);
});
