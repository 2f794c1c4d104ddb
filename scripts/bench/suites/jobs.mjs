import { join } from 'node:path';
import { besideFirst, NODE, race } from '../race.mjs';

export async function measure(bench) {
  const { job } = await bench.run();
  const { box, ctl, verb, hook, plantJob } = await bench.machine({ systemd: true });
  await ctl('schedule', '2h', '--task', 'Build the parser');
  const cells = [];
  let jobs = 1;
  for (const wanted of [1, 100, 1000]) {
    for (; jobs < wanted; jobs++) {
      const id = `old${jobs}`;
      plantJob({ ...job, id });
      box.write(join(box.state, 'jobs', id, 'final'), `done\n${Date.now()}\nAll finished.\n`);
    }
    const limit = wanted < 1000 ? '≤ 2.5' : '≤ 4';
    const cases = [
      NODE,
      { ...verb('list', /waiting/), limit },
      { ...verb('list --all', (out) => out.split('\n').length === wanted + 1), limit },
      { ...verb('status', /resumes at/), limit },
      { ...hook('SessionStart', { source: 'startup' }), name: 'SessionStart' },
    ];
    cells.push(...besideFirst(await race(box, cases, bench.seconds(4)), wanted > 1 ? `${wanted} jobs` : '1 job'));
  }
  return {
    title: 'Many jobs',
    note: 'One job is waiting and the others have ended. The looser target is for 1000.',
    cells,
  };
}
