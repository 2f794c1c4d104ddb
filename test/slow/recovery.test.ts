import { existsSync, readdirSync, rmSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { describe, test } from 'vitest';
import { DAY } from '../../src/system/clock.ts';
import { mishaps } from '../support/mishaps.ts';
import { bash, inSeconds, inTurn } from '../support/mock-api.ts';
import { DONE, isRun } from '../support/night.ts';

const FINISHED = { state: 'done', reason: 'All finished.' };
const told = (world, event) => world.notifications().match(new RegExp(`^${event}: .*`, 'gm')) ?? [];

/** A job in the middle of its first run, which lasts until `hold(false)`. */
async function running(context, scheduler, options) {
  const world = await mishaps(context, scheduler, options);
  world.hold(true);
  const id = await world.schedule('now');
  await world.started();
  return { world, id };
}

/** A job that is due in an hour, with its first step over. */
async function waiting(world, project) {
  const id = await world.schedule('1h', project);
  await world.until('the first step to end', () => world.has(id, 'outcome-owed') && !world.has(id, 'stepping'));
  return id;
}

describe.concurrent('an interrupted run', () => {
  test('resumes three times at most', async (context) => {
    const { world, id } = await running(context, 'systemd');
    for (let run = 1; run <= 4; run++) {
      await world.started(run);
      await world.kill(id, 'child');
    }
    context
      .expect(await world.ended(id))
      .toEqual({ state: 'failed', reason: context.expect.stringContaining('interrupted 4 times') });
    context
      .expect([world.noted('start').length, world.noted('overlap'), told(world, 'failed').length])
      .toEqual([4, [], 1]);
  });

  test('never resumes beside a claude that survived, and is not missed for having worked long', async (context) => {
    const { world, id } = await running(context, 'portable', { config: { catchUp: '20s' } });
    const { dueAt } = world.record(id);
    await world.until('a sign of life after the catch-up time', () => world.record(id).phase.seenAt > dueAt + 20_000);
    const [survivor] = world.find(id, /--resume/);
    await world.kill(id, 'step');
    context.expect(world.find(id, /--resume/)).toContainEqual(context.expect.objectContaining({ pid: survivor.pid }));
    await world.started(2);
    world.hold(false);
    context.expect(await world.ended(id)).toEqual(FINISHED);
    context.expect(world.noted('overlap')).toEqual([]);
  });

  test('loses its permissions at logout, and resumes at login', async (context) => {
    const { world, id } = await running(context, 'systemd', { real: true });
    await world.manager.systemctl('exit');
    await world.until('the logout', () => world.processes(id).length === 0);
    context
      .expect(['permissions.json', 'final', 'env.json'].filter((name) => world.has(id, name)))
      .toEqual(['env.json']);
    await world.manager.crash();
    world.hold(false);
    await world.manager.up();
    context.expect(await world.ended(id)).toEqual(FINISHED);
    context.expect(world.record(id).run).toMatchObject({ attempts: 2, setbacks: { interruption: 1 } });
  });

  test.for(['command', 'session start'])(
    'under the portable scheduler resumes at the next %s',
    async (what, context) => {
      const { world, id } = await running(context, 'portable', { real: what === 'session start' });
      for (const victim of ['manager', 'step']) await world.kill(id, victim);
      world.hold(false);
      await (what === 'command' ? world.box.cli(['list']) : world.claude.print('Hello', [], { cwd: world.box.home }));
      context.expect(await world.ended(id)).toEqual(FINISHED);
      context.expect([world.record(id).run.attempts, world.noted('overlap')]).toEqual([2, []]);
    },
  );

  test('that the job script gives up on is stopped and announced', async (context) => {
    const { world, id } = await running(context, 'launchd');
    world.box.write(world.jobFile(id, 'failures'), '137\n'.repeat(4));
    await world.kill(id, 'step');
    context.expect((await world.ended(id)).reason).toContain('stopped unexpectedly 5 times');
    context.expect(told(world, 'failed')).toHaveLength(1);
  });

  test('between the checkpoint commit and the index leaves the index right', async (context) => {
    const world = await mishaps(context, 'systemd');
    const { box } = world;
    box.write('draft.txt', 'Not yet committed\n');
    box.write('.git/hooks/post-commit', `#!/bin/sh\ntouch ${box.dir}/committed; sleep 600\n`, 0o755);
    const id = await world.schedule('now');
    await world.until('the commit', () => existsSync(join(box.dir, 'committed')));
    await world.manager.crash();
    await world.manager.up();
    context.expect(await world.ended(id)).toEqual(FINISHED);
    context.expect([box.git('status', '--porcelain'), box.git('ls-files')]).toEqual(['', 'README.md\ndraft.txt']);
  });
});

describe.concurrent('cancel', () => {
  test.for(['systemd', 'launchd', 'portable'])('stops every process of a run (%s)', async (scheduler, context) => {
    const { world, id } = await running(context, scheduler, { real: scheduler === 'portable' });
    await world.until('the daemon', () => world.find(id, /^sleep 600/).length > 0);
    await world.box.cli(['cancel', id]);
    context.expect(world.processes(id).filter(({ marked }) => marked)).toEqual([]);
    context.expect((await world.ended(id)).state).toBe('cancelled');
    context.expect(world.notifications()).toBe('resumed: Build the parser\n');
  });

  test('stops a pre-commit hook that hangs', async (context) => {
    const world = await mishaps(context, 'portable');
    world.box.write('draft.txt', 'Not yet committed\n');
    world.box.write('.git/hooks/pre-commit', '#!/bin/sh\nsleep 601\n', 0o755);
    const id = await world.schedule('now');
    await world.until('the hook', () => world.find(id, /^sleep 601/).length > 0);
    await world.box.cli(['cancel', id]);
    context.expect((await world.ended(id)).state).toBe('cancelled');
    context.expect(world.box.git('status', '--porcelain')).toBe('?? draft.txt');
  });

  test('lets the next job into the work tree only when the last one has gone', async (context) => {
    const world = await mishaps(context, 'portable');
    world.hold(true);
    world.stubborn(true);
    const first = await world.schedule('now');
    await world.started();
    world.stubborn(false);
    const second = await world.schedule('now');
    await world.until('the queue', () => world.record(second).phase.state === 'watching');
    await world.box.cli(['cancel', first]);
    await world.started(2);
    world.hold(false);
    context.expect(await world.ended(second)).toEqual(FINISHED);
    context.expect(world.noted('overlap')).toEqual([]);
  });
});

describe.concurrent('a job that cannot run', () => {
  test('for a deleted project or a corrupt record fails, says why, and hides no other', async (context) => {
    const { expect } = context;
    const world = await mishaps(context, 'systemd');
    const { box } = world;
    const doomed = join(box.home, 'doomed');
    box.git('clone', '-q', '.', doomed);
    const [homeless, corrupt, unseen, sound] = await Promise.all(
      [doomed, box.project, box.project, box.project].map((project) => waiting(world, project)),
    );
    rmSync(doomed, { recursive: true });
    await box.cli(['start', homeless]);
    box.write(world.jobFile(corrupt, 'job.json'), '{"version": 1, "id');
    await world.manager.systemctl('start', `overtime-${corrupt}.service`);
    expect(await world.ended(homeless)).toEqual({ state: 'failed', reason: `${doomed} no longer exists.` });
    expect(await world.ended(corrupt)).toEqual({
      state: 'failed',
      reason: expect.stringContaining("Cannot read the job's record"),
    });

    box.write(world.jobFile(unseen, 'job.json'), '\0\0\0');
    box.write(world.jobFile(sound, 'times'), 'damaged');
    expect(await box.json(['list'])).toMatchObject([{ id: sound, state: 'waiting' }]);
    expect((await world.ended(unseen)).state).toBe('failed');
    expect([(await world.jobs()).length, told(world, 'failed').length]).toEqual([4, 3]);
    expect(await box.json(['cleanup'])).toMatchObject({ repaired: [], problems: [] });
  });

  test('for want of Node is announced once, by the next command', async (context) => {
    const world = await mishaps(context, 'systemd');
    const { box } = world;
    const [id, other] = await Promise.all([waiting(world), waiting(world)]);
    // Hiding every Node of this machine takes the guest. The script treats a missing package the same.
    await box.run('sed', ['-i', 's/^cli=.*/&.gone/', world.jobFile(id, 'setup')]);
    box.write(world.jobFile(id, 'times'), `${inSeconds(0)} ${inSeconds(3600)} on 15\n`);
    box.write(world.jobFile(id, 'failures'), '127\n'.repeat(3));
    await world.manager.systemctl('start', `overtime-${id}.service`);
    context.expect((await world.ended(id)).reason).toContain('Node or overtime-ctl is no longer installed');
    context.expect(told(world, 'failed')).toEqual([]);
    const lists = await Promise.all([box.json(['list']), box.json(['list']), box.json(['list'])]);
    context.expect(lists.map((jobs) => jobs.map((job) => job.id))).toEqual([[other], [other], [other]]);
    context.expect(told(world, 'failed')).toEqual([context.expect.stringContaining('no longer installed')]);
  });

  test('for a full disk fails, and list and cancel still work', async (context) => {
    const world = await mishaps(context, 'portable');
    const { box } = world;
    const fill = await world.smallDisk();
    const other = await waiting(world);
    world.hold(true);
    const id = await world.schedule('now');
    await world.started();
    await fill();
    world.hold(false);
    await world.ended(id);
    const jobs = await world.jobs();
    context.expect(jobs).toMatchObject([
      { id: other, state: 'waiting' },
      { id, state: 'failed' },
    ]);
    context.expect(jobs[1].reason).toMatch(/disk (is )?full/);
    context.expect([world.noted('start').length, told(world, 'failed').length]).toEqual([1, 1]);
    const refused = await box.cli(['schedule', '1h', '--session', await world.session()]);
    context.expect([refused.exitCode, refused.stderr]).toEqual([1, context.expect.stringContaining('no space left')]);
    context.expect(await world.jobs()).toHaveLength(2);
    await box.cli(['cancel', other], { reject: true });
    await world.ended(other);
  });

  test('because it is long overdue at login is missed, and announced with the way to start it', async (context) => {
    const world = await mishaps(context, 'systemd');
    const id = await waiting(world);
    await world.manager.crash();
    world.box.write(world.jobFile(id, 'job.json'), JSON.stringify({ ...world.record(id), dueAt: Date.now() - DAY }));
    await world.manager.up();
    context.expect((await world.ended(id)).state).toBe('missed');
    context
      .expect(world.notifications())
      .toMatch(new RegExp(`^missed: .*overdue.*\nRun it now: overtime-ctl start ${id}\n`));
  });
});

describe.concurrent('a schedule that is killed half-way', () => {
  test('leaves a job that does not run and says so, so that a second try runs once', async (context) => {
    const world = await mishaps(context, 'systemd');
    const { box } = world;
    const session = await world.session();
    const command = box.cli(['schedule', 'now', '--session', session]);
    const jobs = join(box.state, 'jobs');
    await world.until(
      'the arming',
      () => existsSync(jobs) && readdirSync(jobs).some((id) => world.has(id, 'stepping')),
    );
    command.kill('SIGKILL');
    const [orphan] = readdirSync(jobs);
    const { id } = await box.json(['schedule', 'now', '--session', session]);
    context.expect(await world.ended(id)).toEqual(FINISHED);
    context.expect((await world.ended(orphan)).reason).toContain('cut short');
    context.expect([world.noted('start'), told(world, 'failed').length]).toEqual([[id], 1]);
  });

  test.for(['step', 'sweep'])('before it ended the earlier job has the %s end it', async (who, context) => {
    const world = await mishaps(context, 'systemd');
    const { box } = world;
    const earlier = await waiting(world);
    const { session } = world.record(earlier);
    rmSync(join(box.state, 'sessions', session.id, 'job.json'));
    const { id } = await box.json(['schedule', '1h', '--session', session.id]);
    await (who === 'step' ? world.manager.systemctl('start', `overtime-${earlier}.service`) : box.cli(['list']));
    context.expect(await world.ended(earlier)).toEqual({ state: 'superseded', reason: `Job ${id} replaced it.` });
  });
});

test.concurrent.for(['exit 3', 'sleep 600'])(
  'a notifier that does `%s` fails no job',
  async (notifyCommand, context) => {
    const world = await mishaps(context, 'systemd', { config: { notifyCommand } });
    context.expect(await world.ended(await world.schedule('now'))).toEqual(FINISHED);
  },
);

test.concurrent('jobs that ended over keepDays ago are pruned, and live ones never', async (context) => {
  const world = await mishaps(context, 'systemd');
  const { box } = world;
  const [old, recent, live] = await Promise.all([waiting(world), waiting(world), waiting(world)]);
  await box.cli(['cancel', old, recent]);
  const longAgo = new Date(Date.now() - 31 * DAY);
  const aged = [world.jobFile(old, 'final'), world.jobFile(live, ''), join(box.state, 'pruned')];
  const notes = readdirSync(join(box.state, 'sessions')).map((name) => join(box.state, 'sessions', name));
  for (const path of [...aged, ...notes]) utimesSync(path, longAgo, longAgo);
  context.expect((await world.jobs()).map(({ id }) => id).sort()).toEqual([recent, live].sort());
  context.expect(notes.filter((path) => existsSync(path))).toHaveLength(2);
});

test('/overtime under launchd waits out a further limit, and then leaves nothing', async (context) => {
  const world = await mishaps(context, 'launchd', { real: true });
  const { box, api } = world;
  const term = await world.claude.open();
  await term.submit('Build the parser');
  await term.see('Mock reply');
  let resetsAt = 0;
  const work = inTurn(bash('echo made > made.txt && git add made.txt && git commit -qm Made'), DONE);
  api.answer = (request) => {
    if (!isRun(request)) return {};
    resetsAt ||= inSeconds(5);
    return Date.now() < resetsAt * 1000 ? { kind: 'five_hour', resetsAt } : work();
  };
  await term.submit('/overtime 5s');
  await term.see('/overtime cancel');
  await term.close();
  const [id] = readdirSync(join(box.state, 'jobs'));
  context.expect(await world.ended(id)).toEqual(FINISHED);
  context
    .expect(world.record(id))
    .toMatchObject({ scheduler: 'launchd', dueAt: (resetsAt + 1) * 1000, run: { attempts: 2 } });
  context.expect(existsSync(join(box.project, 'made.txt'))).toBe(true);
  context.expect(world.inhibitor.history().filter((line) => line.startsWith('take'))).toHaveLength(1);
  context.expect(world.inhibitor.held()).toEqual([]);
});
