import { cpSync, existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { waitFor } from '../../../src/system/wait.ts';
import { asRatio, inMilliseconds, NODE, race } from '../race.mjs';

export async function measure(bench) {
  const { box, claude, ctl, verb } = await bench.machine({ systemd: true });
  const file = (id, name) => join(box.state, 'jobs', id, name);
  const add = async (...args) => JSON.parse(await ctl('add', ...args, '--json')).id;
  const settled = (id) => waitFor(() => !existsSync(file(id, 'setup')), 60_000);
  const real = [await add('First', '--at', '2h')];
  for (const name of ['Second', 'Third', 'Fourth']) real.push(await add(name));
  const model = real.at(-1);
  await settled(model);

  const cells = [];
  const copies = [];
  let few;
  for (const wanted of [real.length, 200]) {
    while (real.length + copies.length < wanted) {
      const id = `copy${copies.length}`;
      const job = JSON.parse(readFileSync(file(model, 'job.json'), 'utf8'));
      cpSync(file(model, ''), file(id, ''), { recursive: true });
      box.write(
        file(id, 'job.json'),
        JSON.stringify({ ...job, id, queue: { ...job.queue, rank: 10 + copies.push(id) } }),
      );
    }
    const withdraw = async () => {
      const { id } = JSON.parse(await ctl('list', '--json')).at(-1);
      await settled(id);
      await ctl('cancel', id);
    };
    const cases = [
      NODE,
      { ...verb('add Another', /Queued as job/), name: '`add`', after: withdraw },
      verb('list', (out) => out.split('\n').length === wanted + 1),
    ];
    const [, ...times] = await race(box, cases, bench.seconds(8));
    cells.push(...times.map((one) => inMilliseconds(one, `${wanted} tasks`)));
    if (few)
      cells.push(
        ...times.map((one, index) =>
          asRatio({ ...one, name: `${one.name} against 4 tasks`, limit: '≤ 1.5' }, few[index], '200 tasks'),
        ),
      );
    few = times;
  }

  const earlier = claude.api.requests.length;
  // The first reply waits, so that no command is at work during a handover.
  const starting = ctl('start', '--all');
  claude.api.answer = () => starting.then(() => ({ text: 'OVERTIME: done' }));
  await waitFor(() => real.every((id) => existsSync(file(id, 'final'))), 120_000);
  const ends = real.map((id) => Number(readFileSync(file(id, 'final'), 'utf8').split('\n')[1])).sort((a, b) => a - b);
  await ctl('cancel', '--all');
  const gaps = ends.slice(0, -1).map((end) => claude.api.requests.slice(earlier).find(({ at }) => at > end).at - end);
  const name = "From a task's end to the next one's first request";
  cells.push({ name, column: '200 tasks', value: Math.max(...gaps), unit: 'ms', limit: '≤ 3000' });
  return {
    title: 'A queue',
    note: 'The last row is the slowest of three handovers, with the real Claude Code.',
    cells,
  };
}
