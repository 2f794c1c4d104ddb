import { existsSync, readFileSync, rmSync, statSync } from 'node:fs';
import { dirname } from 'node:path';
import { expect, test } from 'vitest';
import { bash, inSeconds, inTurn } from '../support/mock-api.ts';
import { DONE, limitedUntil, night } from '../support/night.ts';

const SHELL = {
  DATABASE_URL: 'postgres://app:s3cr3t-pw@localhost/app_test',
  GITHUB_TOKEN: 'q7Lm2Xv9Rt4Kp8Zw',
  KEPT_TOKEN: 'b5Nc8Xs2Wq6Ht9Jd',
  AUTH_MODE: 'stub',
  AWS_ACCESS_KEY_ID: 'test',
};

/** Schedules a session for later, whose run will print its environment. */
async function later(world, env, flags = []) {
  const { session_id: session } = await world.claude.print('Build the parser');
  world.api.answer = inTurn(bash('env'), DONE);
  return (await world.box.json(['schedule', '2h', '--session', session, ...flags], { env })).id;
}

test('after a reboot a secret is a placeholder that leads nowhere, and agent and user are told', async (context) => {
  const world = await night(context, { config: { passEnv: ['KEPT_TOKEN'] } });
  const id = await later(world, SHELL, ['--task', 'Log in; the password is hunter2hunter2']);
  const held = readFileSync(world.jobFile(id, 'secrets-path'), 'utf8');
  expect([dirname(held), statSync(held).mode & 0o777]).toEqual([world.box.env.XDG_RUNTIME_DIR, 0o600]);
  expect(readFileSync(world.jobFile(id, 'env.json'), 'utf8')).not.toMatch(/s3cr3t|q7Lm/);
  rmSync(held);
  await world.box.cli(['start', id], { reject: true });
  await world.ended(id);

  const [{ turn: prompt }, { turn: env }] = world.runs();
  const told = /placeholder for DATABASE_URL, GITHUB_TOKEN, a secret in the task/;
  expect(prompt).toMatch(told);
  expect((await world.box.cli(['report', id])).stdout.replace(/\s+/g, ' ')).toMatch(told);
  expect(env).toContain('DATABASE_URL=postgres://overtime-placeholder.invalid/');
  for (const name of ['KEPT_TOKEN', 'AUTH_MODE', 'AWS_ACCESS_KEY_ID']) expect(env).toContain(`${name}=${SHELL[name]}`);
});

test('a job of version 0.1 has placeholders for the secrets that it never stored, and starts again under its account', async (context) => {
  const world = await night(context, { claudeDirName: 'work-account' });
  const id = await later(world, {});
  const { setup, ...record } = world.record(id);
  const droppedEnv = ['ANTHROPIC_API_KEY', 'DATABASE_URL'];
  world.box.write(
    world.jobFile(id, 'job.json'),
    JSON.stringify({ ...record, setup: { ...setup, heldEnv: undefined, droppedEnv } }),
  );
  rmSync(world.jobFile(id, 'env-outline.json'));
  await world.box.cli(['start', id], { reject: true });
  expect(await world.ended(id)).toMatchObject({ state: 'done' });
  expect(world.runs()[1].turn).toContain('DATABASE_URL=overtime-placeholder.invalid');
  expect(world.runs()[1].turn).not.toContain('ANTHROPIC_API_KEY=overtime');

  const again = await world.box.json(['start', id], { env: { CLAUDE_CONFIG_DIR: undefined } });
  expect(await world.ended(again.id)).toMatchObject({ state: 'done' });
});

test('an ended job starts again under its own account and environment, from any shell', async (context) => {
  const world = await night(context, { claudeDirName: 'work-account' });
  const id = await later(world, SHELL);
  const held = readFileSync(world.jobFile(id, 'secrets-path'), 'utf8');
  await world.box.cli(['cancel', id], { reject: true });
  expect(existsSync(held)).toBe(false);

  const env = {
    CLAUDE_CONFIG_DIR: undefined,
    DATABASE_URL: 'postgres://app:other-pw1@production/app',
    GITHUB_TOKEN: SHELL.GITHUB_TOKEN,
    STRAY: 'yes',
  };
  const { stdout } = await world.box.cli(['start', id], { env, reject: true });
  expect(stdout.replace(/\s+/g, ' ')).toContain('placeholder for DATABASE_URL, KEPT_TOKEN:');
  const again = /as job (\w+)/.exec(stdout)[1];
  expect(await world.ended(again)).toMatchObject({ state: 'done' });
  expect(world.record(again).setup.configDir).toBe(world.box.claudeDir);
  const { turn } = world.runs()[1];
  for (const name of ['GITHUB_TOKEN', 'AUTH_MODE']) expect(turn).toContain(`${name}=${SHELL[name]}`);
  expect(turn).not.toMatch(/production|STRAY/);
});

test("an ended job is not started on another shell's key", async (context) => {
  const world = await night(context, { login: 'key' });
  const id = await later(world, {});
  await world.box.cli(['cancel', id], { reject: true });
  const refused = await world.box.cli(['start', id], { env: { ANTHROPIC_API_KEY: 'another-key' } });
  expect(refused).toMatchObject({ exitCode: 1, stderr: expect.stringContaining('logged in with ANTHROPIC_API_KEY') });
  expect(await world.jobs()).toHaveLength(1);
});

test("while a repository's settings cannot be read nothing resumes, and the user is told", async (context) => {
  const world = await night(context);
  const { box, claude, api } = world;
  const path = box.write('.claude/overtime.json', '{"auto": false, "jobBudget": "$1",}');
  const term = await claude.open();
  api.answer = limitedUntil(inSeconds(600), () => DONE);
  await term.submit('Build the parser');
  await box.expect.poll(world.notifications).toContain(`Cannot read ${path}`);
  await term.close();

  const asked = await box.cli(['schedule', 'now']);
  expect(asked).toMatchObject({ exitCode: 1, stderr: expect.stringContaining(`Cannot read ${path}`) });
  const wrapped = await box.cli(['wrap', '-p', 'Go on'], { cwd: dirname(box.write('src/index.ts', '')) });
  expect(wrapped.stderr).toContain('a setting cannot be read');
  expect(await world.jobs()).toEqual([]);
});

test("the checkpoint and the agent's commits are flushed to the disk, so that a power cut cannot tear them", async (context) => {
  const world = await night(context);
  const { box } = world;
  box.write('draft.txt', 'Evening\n');
  box.write('.git/hooks/pre-commit', '#!/bin/sh\ngit config core.fsync >>.git/flushed\n', 0o755);
  await world.run(inTurn(bash('git commit --allow-empty -m Night'), DONE));
  expect(readFileSync(`${box.project}/.git/flushed`, 'utf8')).toBe('added,reference\n'.repeat(2));
});
