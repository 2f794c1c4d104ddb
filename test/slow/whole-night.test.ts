import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'vitest';
import { bash, inSeconds } from '../support/mock-api.ts';
import { DONE, isRun, night } from '../support/night.ts';
import { adder, taskOf } from '../support/tasks.ts';

const commit = (file, text) => bash(`echo ${text} >>${file} && git add ${file} && git commit -qm "Write ${file}"`);
const limit = () => ({ kind: 'five_hour', resetsAt: inSeconds(5) });

test('five tasks in two repositories go through two limits, a reboot, a question and a failed check', {
  timeout: 400_000,
}, async (context) => {
  const { expect } = context;
  const world = await night(context);
  const { box, api, manager } = world;
  const [app, site] = [box.project, join(box.home, 'site')];
  box.git('clone', '-q', '.', site);
  box.write('README.md', '# Half written\n');
  box.write(join(site, 'notes.txt'), 'Mine\n');
  const checkouts = () =>
    [app, site].map((top) => [
      box.git('-C', top, 'status', '--porcelain', '--branch'),
      box.git('-C', top, 'rev-parse', 'HEAD'),
      readFileSync(join(top, 'README.md'), 'utf8'),
    ]);
  const before = checkouts();

  const scripts = {
    Parser: [commit('parser', 'a'), limit, DONE],
    Colour: [{ text: 'OVERTIME: blocked - Red or blue?' }, commit('colour', 'blue'), DONE],
    Printer: [commit('printer', 'a'), { hang: true }, DONE],
    Checked: [commit('check', 'bad'), DONE, commit('check', 'good'), DONE],
    Last: [limit, commit('last', 'a'), DONE],
  };
  let refusal;
  api.answer = (request) => {
    if (!isRun(request)) return {};
    if (refusal && Date.now() < refusal.resetsAt * 1000) return refusal;
    const next = scripts[taskOf(request)].shift();
    if (next !== limit) return next;
    refusal = limit();
    return refusal;
  };

  const add = adder(box);
  const parser = await add('Parser', '--at', '1h');
  const colour = await add('Colour', { cwd: site });
  const printer = await add('Printer', '--after', parser.id);
  const checked = await add('Checked', '--verify', 'grep -q good check', { cwd: site });
  const last = await add('Last');
  await box.cli(['start', '--all'], { reject: true });

  const patiently = { timeout: 150_000 };
  await expect.poll(() => api.requests.some(({ reply }) => reply?.hang), patiently).toBe(true);
  await manager.crash();
  await manager.up();

  await world.ended(last.id, patiently.timeout);
  expect(world.notifications()).toMatch(new RegExp(`Red or blue\\?[^]*overtime-ctl reply ${colour.id}`));
  const answered = await box.json(['reply', colour.id, 'Blue, please']);
  expect(await world.ended(answered.id, patiently.timeout)).toMatchObject({ state: 'done', branch: colour.branch });

  const order = world.runs().map(taskOf);
  expect(order.filter((task, index) => task !== order[index - 1])).toEqual([...Object.keys(scripts), 'Colour']);
  expect(Object.values(scripts).flat()).toEqual([]);
  expect(world.runs().at(-1).history).toMatch(/Red or blue.*Blue, please/);
  expect((await world.jobs()).map(({ state }) => state)).toEqual(['done', 'blocked', 'done', 'done', 'done', 'done']);
  expect([parser, last].map(({ id }) => world.record(id).run.setbacks.limit)).toEqual([1, 1]);
  expect(await box.json(['report', checked.id])).toMatchObject({ verified: true });

  const written = (top, { branch }) =>
    box.git('-C', top, 'log', '--reverse', '--format=%s', `main..${branch}`).split('\n');
  expect([
    written(app, parser),
    written(site, colour),
    written(app, printer),
    written(site, checked),
    written(app, last),
  ]).toEqual([
    ['Write parser'],
    ['Write colour'],
    ['Write parser', 'Write printer'],
    ['Write check', 'Write check'],
    ['Write last'],
  ]);
  expect(checkouts()).toEqual(before);
  expect(await manager.leftovers()).toEqual([]);
  expect(world.inhibitor.held()).toEqual([]);
});
