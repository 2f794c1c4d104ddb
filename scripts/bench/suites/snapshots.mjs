import { besideFirst, race } from '../race.mjs';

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
  const cells = [];
  for (const wanted of bench.quick ? [100, 5000] : [100, 5000, 50_000]) {
    for (; files < wanted; files++) box.write(path(files), `export const value = ${files % 500};\n`.repeat(20));
    // git reads in full every file that is no older than the index.
    await new Promise((resolve) => setTimeout(resolve, 1100));
    box.git('add', '.');
    box.git('-c', 'gc.auto=0', 'commit', '-qm', 'Grow');
    const cases = [
      { name: '`git status`', argv: ['git', 'status'], expect: /modified/, before: edit },
      {
        ...hook('PostToolUseFailure', { tool_name: 'Agent', error: LIMIT }),
        name: 'The hook that takes a snapshot',
        expect: /saved in snapshot/,
        limit: wanted === 50_000 ? '≤ 3' : undefined,
      },
      verb('restore', /SNAPSHOT/),
      { ...verb('restore latest', /Restored/), before: edit },
    ];
    cells.push(...besideFirst(await race(box, cases, bench.seconds(3)), `${wanted} files`));
  }
  return { title: 'Snapshots', note: `${CHANGED} files have changed. The target is for 50000.`, cells };
}
