import { readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { bash } from '../support/mock-api.ts';
import { newUser } from './rig.ts';

const HOSTED = 'https://git.example/overtime.git';
const BUILD_TIME = { timeout: 120_000 };

async function withPlugin(context, hosted) {
  const user = await newUser(context);
  const { box, claude, clone } = user;
  // Claude Code refuses file URLs, so git itself stands in for the host.
  box.git('config', '--global', `url.file://${clone}.insteadOf`, HOSTED);
  const plugin = (...args) => box.run(claude.file, ['plugin', ...args], { reject: true });
  await plugin('marketplace', 'add', hosted ? HOSTED : clone);
  await plugin('install', 'overtime@overtime');
  const data = join(box.claudeDir, 'plugins/data/overtime-overtime');
  const settled = () => expect.poll(() => readdirSync(data).sort(), BUILD_TIME).toEqual(['bin', 'package']);
  return { ...user, plugin, data, settled };
}

test('from a git host it builds itself, and runs a job that has waited through an update', async (context) => {
  const user = await withPlugin(context, true);
  const { box, claude, plugin, data, settled } = user;
  const term = await claude.open();
  await term.see('overtime is building itself');
  await term.submit('Build the parser');
  await term.see('Mock reply');
  await term.submit('/overtime 2h');
  await term.see('/overtime cancel', 90_000);
  await term.close();
  await settled();
  expect(user.api.requests).toHaveLength(1);
  expect(readdirSync(join(box.claudeDir, 'plugins'), { recursive: true }).join()).not.toContain('@anthropic-ai');
  user.useCommand(join(data, 'bin/overtime-ctl'));
  const job = await user.armed();

  expect((await box.cli(['install'])).stdout).toContain('the status line alone');
  const settings = JSON.parse(readFileSync(join(box.claudeDir, 'settings.json'), 'utf8'));
  expect(settings.hooks).toBeUndefined();
  expect((await box.cli(['doctor'])).stdout).toMatch(
    /The plugin is on, and built\.\nok +module.*\nok +settings[\s\S]*Nothing would stop/,
  );

  user.release('9.0.0');
  await plugin('marketplace', 'update', 'overtime');
  await plugin('update', 'overtime@overtime');
  rmSync(join(box.claudeDir, 'plugins/cache/overtime/overtime', (await box.cli(['--version'])).stdout), {
    recursive: true,
  });
  await claude.print('Hello');
  await expect.poll(async () => (await box.cli(['--version'])).stdout, BUILD_TIME).toBe('9.0.0');
  await settled();
  await user.finish(job);
});

test('from a clone, a failed build says so and blocks nothing, and with both routes each hook runs once', async (context) => {
  const { box, claude, data, settled } = await withPlugin(context, false);
  const npmrc = join(box.home, '.npmrc');
  const offline = readFileSync(npmrc);
  box.write(npmrc, 'offline=true');
  expect((await claude.print('/overtime 2h')).result).toMatch(/Nothing was done.*build failed.*build-failed\.log/);
  expect(readFileSync(join(data, 'build-failed.log'), 'utf8')).toContain('ENOTCACHED');
  expect((await claude.print('Hello')).result).toBe('Mock reply.');
  await expect.poll(() => readdirSync(data), BUILD_TIME).toEqual(['build-failed.log']);
  box.write(npmrc, offline);
  expect((await claude.print('/overtime cancel')).result).toContain('no job to cancel');
  await settled();

  const log = join(box.dir, 'started');
  const logger = box.write(join(box.dir, 'log.cjs'), `require('fs').appendFileSync('${log}', process.argv[1] + '\\n')`);
  const started = async (prompt) => {
    rmSync(log, { force: true });
    await claude.print(prompt, [], { env: { NODE_OPTIONS: `--require ${logger}` } });
    const bundles = readFileSync(log, 'utf8').match(/^.*hook-(session-start|user-prompt-\w+)\.cjs$/gm);
    return bundles.map((path) => (path.startsWith(data) ? 'plugin' : 'package'));
  };
  await box.cli(['install'], { reject: true });
  for (const prompt of ['/budget', '/overtime:budget']) expect(await started(prompt)).toEqual(Array(3).fill('package'));
  box.write(
    join(box.claudeDir, 'overtime-hook.sh'),
    readFileSync(join(box.claudeDir, 'overtime-hook.sh'), 'utf8').replace(/^overtime_root=.*/m, 'overtime_root=/gone'),
  );
  expect(await started('/budget')).toEqual(Array(3).fill('plugin'));
});

test('the plugin brings the module, and beside the package only one of the two answers', async (context) => {
  const { box, claude, api, settled } = await withPlugin(context, true);
  box.env.OVERTIME_MODULE = '';
  await claude.print('/overtime cancel');
  await settled();
  const term = await claude.open();
  await term.submit('/budget');
  await term.see(/⎿\s+overtime: No budget is armed/);
  await term.close();

  await box.cli(['install'], { reject: true });
  expect((await claude.print('/budget')).result).toMatch(/^overtime: No budget is armed/);
  api.answer = () => (api.requests.length > 20 ? {} : bash('echo same'));
  const { result } = await claude.print('Work', ['--allowedTools', 'Bash'], { env: { BURNSTOP_BUDGET: '5usd' } });
  expect(result).toMatch(/^overtime halted this session/);
  expect(api.requests).toHaveLength(5);
});
