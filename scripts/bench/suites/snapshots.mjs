import { readdirSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { asRatio, besideFirst, race } from '../race.mjs';

const CHANGED = 20;
const LIMIT = "Agent terminated early due to an API error: You've hit your 5-hour limit · resets 8:37am (UTC)";

export async function measure(bench) {
  const { box, hook, verb } = await bench.machine();
  const path = (index) => `src/${Math.floor(index / 2500)}/${Math.floor(index / 50)}/file-${index}.ts`;
  let [files, edits] = [0, 0];
  const edit = () => {
    for (let index = 0; index < CHANGED; index++) box.write(path(index * 5), `// ${bench.seed} ${edits++}\n`);
    box.write(`draft-${edits}.md`, 'New\n');
  };
  const store = join(box.state, 'snapshots');
  const kilobytes = () =>
    readdirSync(store, { recursive: true }).reduce((sum, name) => sum + statSync(join(store, name)).blocks / 2, 0);
  const snapshot = { ...hook('PostToolUseFailure', { tool_name: 'Agent', error: LIMIT }), expect: /saved in snapshot/ };
  box.write('.gitignore', 'node_modules\n');
  const cells = [];
  for (const wanted of bench.quick ? [100, 5000] : [100, 5000, 50_000]) {
    for (; files < wanted; files++) {
      box.write(path(files), `export const value = ${files};\n`.repeat(20));
      for (const name of ['index.js', 'index.d.ts'])
        box.write(`node_modules/${Math.floor(files / 25)}/${files}-${name}`, '');
    }
    box.git('add', '.');
    box.git('-c', 'gc.auto=0', 'commit', '-qm', 'Grow');
    box.git('gc', '-q');
    // Neither git nor the store trusts the times of a file that has only just been written.
    await new Promise((resolve) => setTimeout(resolve, 2100));
    box.git('status');
    rmSync(store, { recursive: true, force: true });
    const [first] = await race(box, [{ ...snapshot, name: 'The first snapshot' }], 0, { rounds: 1, warmUp: false });
    const size = kilobytes();
    edit();
    await race(box, [snapshot], 0, { rounds: 1, warmUp: false });
    const growth = kilobytes() - size;

    const cases = [
      { name: '`git status`', argv: ['git', 'status'], expect: /modified/, before: edit },
      { ...snapshot, name: 'The hook that takes a snapshot', limit: wanted === 50_000 ? '≤ 3' : undefined },
      verb('restore', /SNAPSHOT/),
      { ...verb('restore latest', /Restored/), before: edit },
    ];
    const column = `${wanted} files`;
    const times = await race(box, cases, bench.seconds(3));
    cells.push(
      ...besideFirst(times, column),
      asRatio(first, times[0], column),
      { name: 'The store after the first', column, value: size, unit: 'kB' },
      { name: 'Its growth with the next', column, value: growth, unit: 'kB' },
    );
  }
  return {
    title: 'Snapshots',
    note: `${CHANGED} files have changed, and node_modules holds twice as many as the project. The target is for 50000.`,
    cells,
  };
}
