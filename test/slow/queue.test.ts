import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'vitest';
import { mishaps, SCHEDULERS } from '../support/mishaps.ts';
import { bash } from '../support/mock-api.ts';
import { DONE, isRun, night } from '../support/night.ts';
import { adder, taskOf } from '../support/tasks.ts';

const SLOW = { timeout: 240_000 };

test.concurrent.for(SCHEDULERS)(
  'tasks run in order, on one timer and never without a lock (%s)',
  SLOW,
  async (scheduler, context) => {
    const { expect } = context;
    const world = await mishaps(context, scheduler, {
      env: { DEPLOY_TOKEN: 'ghp_0123456789abcdefghijABCDEFGHIJ012345' },
    });
    const { box } = world;
    const add = adder(box);
    const one = await add('One', '--at', '2h');
    const two = await add('Two');
    const dropped = await add('Dropped');
    const orphan = await add('Orphan', '--after', dropped.id);
    const urgent = await add('Urgent', '--first');
    expect([one.state, two.state, two.dueAt, urgent.state]).toEqual(['waiting', 'queued', one.dueAt, 'waiting']);
    expect(two.awake).toMatchObject({ held: true });
    expect((await box.json(['list'])).map(({ task, state, branch }) => [task, state, branch])).toEqual(
      [urgent, one, two, dropped, orphan].map(({ task, id }) => [
        task,
        id === urgent.id ? 'waiting' : 'queued',
        `overtime-${id}`,
      ]),
    );
    await expect.poll(() => world.inhibitor.held().length, { timeout: 20_000 }).toBe(1);
    for (const { id } of [one, two, dropped, orphan]) {
      await expect.poll(() => world.processes(id), { timeout: 20_000 }).toEqual([]);
      expect(((await world.manager?.leftovers()) ?? []).filter((name) => name.includes(id))).toEqual([]);
      expect(readFileSync(readFileSync(world.jobFile(id, 'secrets-path'), 'utf8'), 'utf8')).toContain('ghp_0123');
    }

    await box.cli(['cancel', dropped.id], { reject: true });
    await box.cli(['start', '--all'], { reject: true });
    await world.started();
    let lapses = 0;
    await world.until(
      'the last run',
      () => {
        if (world.noted('end').length === 3) return true;
        lapses += Number(world.inhibitor.held().length === 0);
      },
      120_000,
    );
    expect(lapses).toBe(0);
    for (const { id } of [urgent, one, two]) expect(await world.ended(id)).toMatchObject({ state: 'done' });
    expect(await world.ended(orphan.id)).toMatchObject({
      state: 'blocked',
      reason: expect.stringContaining(dropped.id),
    });
    expect(world.noted('start')).toEqual([urgent.id, one.id, two.id]);
    expect(world.inhibitor.held()).toEqual([]);
  },
);

test.concurrent('adding, cancelling and reordering at the same moment lose no task', SLOW, async (context) => {
  const { expect } = context;
  const world = await mishaps(context, 'systemd');
  const { box } = world;
  const add = adder(box);
  world.hold(true);
  const early = [await add('Running', '--at', 'now'), await add('Next'), await add('Kept'), await add('Moved')];
  await world.started();
  const [running, next, kept, moved] = early;
  const [, , , ...late] = await Promise.all([
    box.cli(['cancel', running.id], { reject: true }).then(() => world.hold(false)),
    box.cli(['cancel', next.id], { reject: true }),
    box.cli(['start', moved.id]),
    add('Late', '--at', 'now'),
    add('Later', '--at', 'now'),
    add('Urgent', '--at', 'now', '--first'),
  ]);
  const wanted = [kept, moved, ...late].map(({ id }) => id);
  for (const id of wanted) expect(await world.ended(id, 120_000)).toMatchObject({ state: 'done' });
  for (const { id } of [running, next]) expect(await world.ended(id)).toMatchObject({ state: 'cancelled' });
  expect(
    world
      .noted('end')
      .filter((id) => wanted.includes(id))
      .sort(),
  ).toEqual(wanted.sort());
  expect(new Set((await world.jobs()).map(({ id }) => world.record(id).queue.night)).size).toBe(1);
  expect(world.inhibitor.held()).toEqual([]);
});

test.concurrent('uninstall ends a queue without starting the next task', SLOW, async (context) => {
  const { expect } = context;
  const world = await mishaps(context, 'systemd');
  const add = adder(world.box);
  world.hold(true);
  const { id } = await add('Running', '--at', 'now');
  const [next, last] = [await add('Next'), await add('Last')];
  const follower = await add('Follower', '--after', last.id);
  await world.started();
  expect((await world.box.cli(['start', follower.id])).stdout).toContain(`as soon as job ${last.id} is done`);
  const { cancelled, worktrees } = await world.box.json(['uninstall']);
  expect([cancelled.length, worktrees]).toEqual([4, [world.record(id).project]]);
  expect([next, last].map(({ id }) => world.record(id).phase.state)).toEqual(['queued', 'queued']);
});

test.concurrent('sessions that are due together run in order, and ahead of the next task', SLOW, async (context) => {
  const { expect } = context;
  const world = await mishaps(context, 'systemd');
  const add = adder(world.box);
  world.hold(true);
  const [first, second] = [await add('First', '--at', 'now'), await add('Second')];
  await world.started();
  const sessions = [await world.schedule('now'), await world.schedule('now'), await world.schedule('now')];
  const waiting = [...sessions, second.id];
  const steps = () => waiting.flatMap((id) => world.find(id, /cli\.cjs step /));
  await world.until('all to stand in line', () => waiting.every((id) => world.record(id).phase.state === 'queued'));
  await expect.poll(steps, { timeout: 20_000 }).toEqual([]);
  world.hold(false);
  await world.ended(second.id, 120_000);
  expect(world.noted('start')).toEqual([first.id, ...waiting]);
});

test.concurrent('tasks share one budget, and what did not start stays queued for start', SLOW, async (context) => {
  const { expect } = context;
  const world = await night(context, { login: 'key', config: { apiBudget: '1M' } });
  const { box, api } = world;
  const add = adder(box);
  api.answer = (request) => (isRun(request) ? { ...DONE, usage: { input_tokens: 10, output_tokens: 600_000 } } : {});
  const tasks = [await add('One', '--at', '1h'), await add('Two'), await add('Three'), await add('Four')];
  await box.cli(['start', '--all'], { reject: true });
  await expect
    .poll(world.notifications, { timeout: 120_000 })
    .toMatch(/2 tasks did not start\. The night's budget of 1M/);
  await expect.poll(() => world.manager.leftovers(), { timeout: 20_000 }).toEqual([]);
  expect(world.inhibitor.held()).toEqual([]);
  expect(world.runs().map(taskOf)).toEqual(['One', 'Two']);
  const stopped = { state: 'queued', reason: expect.stringContaining("night's budget") };
  expect(await box.json(['list'])).toMatchObject([stopped, stopped]);
  for (const args of [['list'], ['report', '--all']])
    expect((await box.cli(args)).stdout).toMatch(/Three.*Four.*overtime-ctl start --all/s);
  expect((await box.cli([])).stdout).toContain(`${tasks[2].id} is queued`);
  expect((await box.cli(['doctor'])).stdout).toContain('No job has lost its timer');
  expect(world.notifications()).toContain('Task: Two');

  // Neither a reply nor a task that comes a moment too late gets a budget of its own.
  for (const args of [
    ['reply', tasks[0].id, 'And more'],
    ['add', 'Five', '--at', 'now'],
  ]) {
    const { stdout } = await box.cli(args, { reject: true });
    const [, late] = /not start by itself.*night's budget.*overtime-ctl start (\w+)/s.exec(stdout);
    await expect.poll(() => box.json(['list']), { timeout: 30_000 }).toMatchObject([stopped, stopped, stopped]);
    await box.cli(['cancel', late], { reject: true });
  }

  await box.cli(['start', tasks[3].id], { reject: true });
  expect(await world.ended(tasks[3].id)).toMatchObject({ state: 'done' });
  expect(await box.json(['list'])).toMatchObject([{ id: tasks[2].id, ...stopped }]);
});

test.concurrent('--until on one task stops the queue when a limit outlasts it', SLOW, async (context) => {
  const { expect } = context;
  const world = await night(context);
  const { box, api } = world;
  const add = adder(box);
  api.answer = () => ({ kind: 'five_hour', resetsAt: Math.ceil(Date.now() / 1000) + 4 * 3600 });
  const [one, two] = [await add('One', '--at', '1h'), await add('Two', '--until', '2h')];
  await box.cli(['start', '--all'], { reject: true });
  expect(await world.ended(one.id, 120_000)).toMatchObject({ state: 'halted' });
  await expect.poll(world.notifications, { timeout: 60_000 }).toMatch(/1 task did not start.*--until/);
  expect(await box.json(['list'])).toMatchObject([{ id: two.id, state: 'queued' }]);
  expect(new Set(world.runs().map(taskOf))).toEqual(new Set(['One']));
});

test.concurrent(
  'a task whose claude dies before its first word begins anew, also in a folder with a long name',
  SLOW,
  async (context) => {
    const { expect } = context;
    const world = await night(context, { projectName: 'é'.padEnd(190, 'x') });
    const { box, api, claude } = world;
    const real = (await box.run('readlink', [claude.file])).stdout;
    const died = join(box.dir, 'died');
    rmSync(claude.file);
    box.write(
      claude.file,
      `#!/bin/sh
case " $* " in *' --session-id '*) [ -e ${died} ] || { : >${died}; kill -KILL $$; } ;; esac
exec ${real} "$@"
`,
      0o755,
    );
    const replies = [
      bash('echo hi >made.txt && git add . && git commit -qm Made'),
      { text: 'OVERTIME: more to do' },
      DONE,
    ];
    api.answer = (request) => (isRun(request) ? replies.shift() : {});
    const { id } = await box.json(['add', '--at', 'now', '-'], { input: 'Make a file\nwith care\n' });
    expect(await world.ended(id, 120_000)).toMatchObject({
      state: 'done',
      task: expect.stringContaining('Make a file'),
    });
    const { run } = world.record(id);
    expect([existsSync(died), run.attempts, run.session.transcript]).toEqual([
      true,
      3,
      claude.transcript(run.session.id),
    ]);
    expect(world.runs().at(-1).history).toContain('git commit -qm Made');
    expect(world.runs()[0].body.safeguards).toBeDefined();
  },
);

test.concurrent(
  "/overtime add gives the task the session's mode, model and limits, and none of its talk",
  SLOW,
  async (context) => {
    const { expect } = context;
    const world = await night(context);
    const { api, claude } = world;
    api.answer = (request) => (isRun(request) ? DONE : {});
    const term = await claude.open([
      '--permission-mode',
      'acceptEdits',
      '--model',
      'sonnet',
      '--disallowedTools',
      'WebFetch',
    ]);
    await term.submit('Remember the word aubergine');
    await term.see('Mock reply');
    await term.submit("/overtime add Tidy the user's docs --at now");
    await term.see('Queued as job');
    const [{ id }] = await world.jobs();
    expect(await world.ended(id, 120_000)).toMatchObject({ state: 'done', task: "Tidy the user's docs" });
    const [{ body, history }] = world.runs();
    expect(body.model).toContain('sonnet');
    expect(body.safeguards).toBeUndefined();
    expect(body.tools.map(({ name }) => name)).not.toContain('WebFetch');
    expect(history).not.toContain('aubergine');
  },
);
