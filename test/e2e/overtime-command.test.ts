import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { bash, inTurn } from '../support/mock-api.ts';
import { DONE, isRun, night, processesWith } from '../support/night.ts';

test('/overtime 2h30m sets a timer with no request and no Node, and cancel leaves nothing', async (context) => {
  const { box, claude, api, manager, inhibitor, armed } = await night(context);
  const term = await claude.open();
  await term.submit('Build the parser');
  await term.see('Mock reply');
  await term.submit('/overtime 2h30m --budget $5');
  await term.see('/overtime cancel');
  expect(term.screen()).toMatch(/Resumes at \d\d:\d\d \(in 2h 30m\)/);
  expect(term.screen()).toMatch(/Task: +Build the parser/);
  expect(term.screen()).toMatch(/May: +edit ~\/project and run shell commands/);
  expect(term.screen()).toContain('--on-failure warn-and-continue');
  expect(term.screen()).toContain('The machine is held awake');
  expect(api.requests).toHaveLength(1);

  const job = await armed();
  expect(job).toMatchObject({ state: 'waiting', project: box.project });
  expect(Date.parse(job.dueAt) - Date.now()).toBeGreaterThan(149 * 60_000);
  expect((await manager.systemctl('list-timers')).stdout).toContain(`overtime-${job.id}.timer`);
  expect((await box.cli(['list'])).stdout).toMatch(new RegExp(`${job.id} +waiting .*Build the parser`));
  await expect.poll(() => processesWith(box, `step ${job.id}`)).toEqual([]);
  expect((await processesWith(box, job.id)).join()).not.toContain('node');

  await term.submit('/overtime 3h');
  await term.see(`in place of ${job.id}`);
  const live = await box.json(['list']);
  expect(live).toHaveLength(1);
  expect(term.screen().match(/Caps: +12h, \$5/g)).toHaveLength(2);

  expect((await box.cli(['cancel', live[0].id.slice(0, 4)])).stdout).toContain('Cancelled');
  expect(await manager.leftovers()).toEqual([]);
  expect(inhibitor.held()).toEqual([]);
  expect(await processesWith(box, live[0].id)).toEqual([]);
});

test('/overtime 8s resumes the conversation in odd paths, commits, and cleans up', async (context) => {
  const world = await night(context, { homeName: `Zoë's 100% "$HOME"`, projectName: `café $x %h 'q'` });
  const { box, claude, api } = world;
  const local = box.write('.claude/settings.local.json', '{ "permissions": { "allow": ["Read"] } }\n');
  const work = inTurn(bash('echo "$FLAVOUR $PWD" > made.txt && git add made.txt && git commit -qm "Night work"'), DONE);
  api.answer = (request) => (isRun(request) ? work() : {});
  const term = await claude.open(undefined, { env: { FLAVOUR: 'mint' } });
  await term.submit('Build the parser');
  await term.see('Mock reply');
  await term.submit('/overtime 8s');
  await term.see('/overtime cancel');
  await term.close();

  const job = await world.ended((await world.armed()).id);
  expect(job).toMatchObject({ state: 'done', reason: 'All finished.', runSessionId: job.sessionId });
  expect(world.runs()[0].history).toContain('Mock reply');
  expect(world.runs()[0].at).toBeGreaterThanOrEqual(Date.parse(job.dueAt));
  expect(box.git('log', '-1', '--format=%s')).toBe('Night work');
  expect(box.git('show', 'HEAD:made.txt')).toBe(`mint ${box.project}`);
  expect(readFileSync(local, 'utf8')).toBe('{ "permissions": { "allow": ["Read"] } }\n');
  expect(existsSync(join(box.project, '.claude/overtime-rules.md'))).toBe(false);
  expect(world.inhibitor.held()).toEqual([]);
  expect(world.notifications()).toMatch(/^resumed: Build the parser\nfinished: The agent says it is done; not checked/);
});

test('a mistake gets one clear line and leaves nothing half made', async (context) => {
  const { box, claude, api, manager } = await night(context);
  const { session_id: session } = await claude.print('Build the parser');
  const typed = async (line) => (await claude.print(line, ['--resume', session])).result;
  expect(await typed('/overtime 2x')).toMatch(/: Cannot read "2x" as a time\. Try 90m, 2h30m or 3am\.$/);
  expect(await typed('/overtime stauts')).toMatch(/Did you mean \/overtime status\?$/);
  expect(await typed('/overtime 2 huors finish the tests')).toMatch(/Cannot read "2 huors.*" as a time/);
  expect(await typed('/overtime -5m')).toMatch(/"-5m" is in the past[^\n]*$/);
  expect(await typed('/overtime 9999h')).toMatch(/more than 31 days away[^\n]*$/);
  expect(await typed('/overtime 1h --budgt 5')).toMatch(/no option "--budgt".*--budget[^\n]*$/);
  expect(await typed('/overtime 3h --until 1h')).toMatch(/comes before the run would start[^\n]*$/);
  expect(api.requests).toHaveLength(1);

  const failures = [
    [await box.cli(['schedule', '-5m']), 2, /in the past/],
    [await box.cli(['schedule', '1h', '--session', 'f00']), 1, /^No Claude Code session "f00"/],
    [await box.cli(['schedule', '1h'], { env: { PATH: '/usr/bin:/bin' } }), 1, /^Cannot find `claude`/],
    [await box.cli(['schedule', '1h'], { cwd: box.dir }), 1, /^No Claude Code session has run in/],
  ];
  for (const [{ exitCode, stdout, stderr }, code, message] of failures) {
    expect({ exitCode, stdout, lines: stderr.split('\n').length }).toEqual({ exitCode: code, stdout: '', lines: 1 });
    expect(stderr).toMatch(message);
  }
  expect(readdirSync(box.state)).not.toContain('jobs');
  expect(await manager.leftovers()).toEqual([]);
});

test('a compacted session in auto mode is scheduled with its task, and the replies fit 80 columns', async (context) => {
  const world = await night(context);
  const term = await world.claude.open(['--permission-mode', 'auto'], { cols: 80, rows: 100 });
  await term.submit('Build the parser');
  await term.see('Mock reply');
  await term.submit('/compact');
  await term.see('Compacted');
  await term.submit('/overtime help');
  await term.see('Also: /overtime status');
  expect(term.screen().split('Options:')[1].split('Also:')[0]).not.toMatch(/^ {2}\S/m);
  await term.submit('/overtime 2h');
  await term.see(/Task: {3}Build the parser\s*\n( {2}(\w+: +| {8})\S.*\n)+ {2}Cancel: \/overtime cancel/);

  world.api.answer = inTurn(bash('node -e 0 > made.txt'), DONE);
  const { id } = await world.armed();
  await world.box.cli(['start', id]);
  expect(await world.ended(id)).toMatchObject({ state: 'blocked', reason: expect.stringContaining('made.txt') });
  expect((await world.box.cli(['logs'])).stdout).toContain('Resumed again (attempt 2)');
});

test('the self-test passes on systemd and on the portable scheduler', async (context) => {
  const { box, manager } = await night(context);
  const [native, portable] = await Promise.all([
    box.cli(['self-test']),
    box.cli(['self-test'], { env: { XDG_RUNTIME_DIR: undefined } }),
  ]);
  expect([native.stderr, portable.stderr]).toEqual(['', '']);
  expect(native.stdout).toMatch(/ok +The systemd scheduler resumed the session[\s\S]*The self-test passed/);
  expect(portable.stdout).toMatch(/ok +The portable scheduler resumed the session[\s\S]*The self-test passed/);
  expect([native.exitCode, portable.exitCode]).toEqual([0, 0]);
  expect(await manager.leftovers()).toEqual([]);
});

test('the reply warns of a limit that outlasts the time, a costly waking and secrets that a reboot loses', async (context) => {
  const { box, claude, api, jobs } = await night(context, { systemd: false });
  api.answer = inTurn({ ...bash('ls'), usage: { cache_read_input_tokens: 400_000 } }, { kind: 'five_hour' });
  const { session_id: session } = await claude.print('Build the parser');
  const { stdout } = await box.cli(['schedule', '10m', '--dry-run'], { env: { NPM_TOKEN: 'x' } });
  expect(stdout).toMatch(/^Would resume at .*\(in (2h|1h 5\dm)\)/);
  expect(stdout).toContain('later than you asked, because the 5-hour limit');
  expect(stdout).toContain('rereads the whole conversation, 400k tokens');
  expect(stdout).toContain('A reboot or logout loses NPM_TOKEN');

  await box.cli(['budget', 'arm', '7usd'], { reject: true });
  expect((await box.cli(['schedule', '--dry-run'])).stdout).toContain("12h, the session's budget of $7, 5 more limits");
  box.write(join(box.state, 'sessions', session, 'budget.json'), '{');
  expect((await box.cli(['schedule', '1h'])).stderr).toMatch(/^Cannot read the budget/);
  expect(await jobs()).toEqual([]);
});

test('/overtime add takes no option from the middle of a task', async (context) => {
  const { claude, jobs } = await night(context);
  const { result } = await claude.print('/overtime add Document the --no-confine flag');
  expect(result).toContain('An option stands inside the task');
  await claude.print('/overtime add "Document the --here flag" --first');
  await claude.print('/overtime add --first Tidy the docs');
  const tasks = (await jobs()).map(({ task }) => task);
  expect(tasks.sort()).toEqual(['Document the --here flag', 'Tidy the docs']);
});

test("/overtime cancel ID cancels that job, and not the session's", async (context) => {
  const { box, claude, jobs } = await night(context);
  const { session_id: session } = await claude.print('Build the parser');
  await claude.print('/overtime 2h', ['--resume', session]);
  const { id } = await box.json(['add', 'Tidy the docs']);
  expect((await claude.print(`/overtime cancel ${id}`, ['--resume', session])).result).toContain(`Cancelled job ${id}`);
  expect((await jobs()).map(({ state }) => state)).toEqual(['waiting', 'cancelled']);
});
