import { mkdirSync, readdirSync, readFileSync, realpathSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { DONE, night } from '../support/night.ts';

/** Temporary files go where the test can see them. */
async function clinic(context, options) {
  const world = await night(context, options);
  const { box } = world;
  box.env.TMPDIR = join(box.dir, 'tmp');
  mkdirSync(box.env.TMPDIR);
  const doctor = async (...args) => {
    const { exitCode, stdout } = await box.cli(['doctor', '--json', ...args]);
    const { ok, findings } = JSON.parse(stdout);
    expect(exitCode).toBe(ok ? 0 : 1);
    const said = (wanted) => findings.filter(({ status }) => status === wanted).map(({ message }) => message);
    return { ok: said('ok').join('\n'), warnings: said('warning').join('\n'), problems: said('problem') };
  };
  return { ...world, doctor };
}

const filesIn = (folder) => readdirSync(folder, { recursive: true }).map((name) => join(folder, name));

test('a sound machine passes with no request, and --live sends one and leaves no trace', async (context) => {
  const { box, claude, api, manager, inhibitor, jobs, notifications, doctor } = await clinic(context);
  await claude.print('Build the parser');
  const before = filesIn(box.claudeDir);
  const plain = await box.cli(['doctor']);
  expect(plain.stdout).toMatch(/^ok +bedtime +A systemd job can enter .* and log in \(subscription\)/m);
  expect(plain.stdout).toMatch(/every flag that a run needs[\s\S]*held awake[\s\S]*Nothing would stop a run/);
  expect(plain.stdout).not.toMatch(/^warning/m);
  expect([plain.exitCode, api.requests.length, api.sideRequests.length]).toEqual([0, 1, 0]);

  api.answerSide = () => DONE;
  expect((await doctor('--live')).ok).toContain('A systemd job sent one request, and Claude answered.');
  expect(api.requests).toHaveLength(1);
  expect(api.sideRequests.map(({ body }) => body.model)).toEqual([expect.stringContaining('haiku')]);
  expect(filesIn(box.claudeDir)).toEqual(before);
  const mentions = (path) => `${path}${statSync(path).isFile() ? readFileSync(path) : ''}`.includes('overtime-doctor');
  expect([box.home, box.env.TMPDIR].flatMap(filesIn).filter(mentions)).toEqual([]);
  expect([await jobs(), await manager.leftovers(), inhibitor.held(), notifications()]).toEqual([[], [], [], '']);
});

test.for([
  ['401', /got no answer .*log in/],
  ['five_hour', /got no answer .*limit/],
])('--live reports a %s and does not wait it out', async ([kind, message], context) => {
  const { api, manager, doctor } = await clinic(context);
  api.answerSide = () => ({ kind });
  expect((await doctor('--live')).problems).toEqual([expect.stringMatching(message)]);
  expect(await manager.leftovers()).toEqual([]);
});

test('Ctrl-C during --live takes the job and its session away', async (context) => {
  const { box, api, manager } = await clinic(context);
  api.answerSide = () => ({ hang: true });
  const doctor = box.cli(['doctor', '--live']);
  await expect.poll(() => api.sideRequests, { timeout: 60_000 }).toHaveLength(1);
  doctor.kill('SIGINT');
  expect(await doctor).toMatchObject({ exitCode: 1, stdout: expect.stringContaining('interrupted') });
  expect([await manager.leftovers(), filesIn(join(box.claudeDir, 'projects'))]).toEqual([[], []]);
  expect(filesIn(box.env.TMPDIR).join()).not.toContain('overtime-doctor');
});

test('each fault of the installation is named with its fix', async (context) => {
  const { box, doctor } = await clinic(context, { systemd: false, config: { notify: true, notifyCommand: null } });
  const file = join(box.claudeDir, 'settings.json');
  const settings = JSON.parse(readFileSync(file, 'utf8'));
  const edit = (changes) => box.write(file, JSON.stringify({ ...settings, ...changes }));
  edit({
    hooks: { ...settings.hooks, StopFailure: [] },
    statusLine: undefined,
    enabledPlugins: { 'overtime@overtime': true },
  });
  box.write('.claude/settings.local.json', '{"disableAllHooks":true}');
  box.write('.claude/settings.json', '{"disableAllHooks":false}');
  box.write('.claude/commands/budget.md', 'Theirs');
  box.write('.claude/overtime.json', '{"maxRetries":50}');
  box.write(join(box.claudeDir, 'skills/budget-arm/SKILL.md'), 'Mine');
  rmSync(join(box.claudeDir, 'commands/overtime.md'));
  box.write(join(box.state, 'jobs/broken/job.json'), '{');
  box.write(join(box.state, 'jobs/over/final'), 'done\n1\nDone\n');
  box.write(join(box.state, 'jobs/over/env.json'), '{}');

  const { problems, warnings } = await doctor();
  expect(problems).toEqual(
    [
      /hooks .* out of date. Run: overtime-ctl install/,
      /"disableAllHooks" in .*settings.local.json .* Remove it/,
      /Missing or out of date: \/overtime\. Run/,
      /Cannot read the job's record .* overtime-ctl cleanup/,
    ].map((pattern) => expect.stringMatching(pattern)),
  );
  const expected = [
    'Both the package and the plugin',
    'status line is off',
    "/budget hides this project's",
    '/budget-arm is your own',
    'Ignored maxRetries',
    'Job over is over',
    'No systemd user manager',
  ];
  for (const text of expected) expect(warnings).toContain(text);

  rmSync(join(box.project, '.claude'), { recursive: true });
  rmSync(join(box.state, 'jobs'), { recursive: true });
  box.write(join(box.home, '.config/overtime/config.json'), '{"bufer":1}');
  box.write(join(box.claudeDir, 'overtime-hook.sh'), 'overtime_root=/gone');
  edit({ disableAllHooks: true });
  expect((await doctor()).problems.join('\n')).toMatch(/has gone.*\n"disableAllHooks".*\n.*\n.*Did you mean buffer/);
  edit({ hooks: {} });
  expect((await doctor()).problems[0]).toMatch(/not installed .* overtime-ctl install/);
});

test('an old git, an old claude, a missing login and a missing claude are problems', async (context) => {
  const { box, claude, doctor } = await clinic(context, { systemd: false });
  const real = realpathSync(claude.file);
  const script = (path, body) => box.write(path, `#!/bin/sh\n${body}\n`, 0o755);
  script(join(box.bin, 'git'), '[ "$1" = --version ] && echo git version 2.9.5 || exec /usr/bin/git "$@"');
  box.env.CLAUDE_RESUME_BIN = script(
    join(box.dir, 'old-claude'),
    `case $1 in --version) echo 2.1.99 ;; -p) exec ${real} --since-removed "$@" ;; *) exec ${real} "$@" ;; esac`,
  );
  const old = await doctor();
  expect(old.problems.join('\n')).toMatch(
    /^git 2.9.5 is too old.*\n.*unknown option '--since-removed'.*claude update$/,
  );
  expect(old.warnings).toContain('older than the tested');

  rmSync(join(box.claudeDir, '.credentials.json'));
  const loggedOut = await doctor('--live');
  expect(loggedOut.problems.at(-1)).toMatch(/no stored login.*Run \/login/);
  expect(loggedOut.warnings).toContain('No request was sent');

  box.env.CLAUDE_RESUME_BIN = undefined;
  rmSync(claude.file);
  expect((await doctor()).problems.at(-1)).toMatch(/^Cannot find `claude`/);
});
