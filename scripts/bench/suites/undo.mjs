import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';
import { besideFirst, race } from '../race.mjs';

const CHANGED = 200;

/** Records one attempt through the product's own writers. Its arguments are the job's id and the attempt's script. */
const RECORDER = `
import { execSync } from 'node:child_process';
import { saveJob } from '../../src/jobs/store.ts';
import { writeVerdict } from '../../src/jobs/verdict.ts';
import { recordMove } from '../../src/undo/record.ts';
import { aJob, aRun } from './job.ts';
const [id, script] = process.argv.slice(2);
const [top, at] = [process.cwd(), Date.now()];
const job = aJob({ id, createdAt: at, project: top, tree: { top, git: true, at }, run: aRun({ startedAt: at }) });
saveJob(job);
recordMove(job, 'attempt', process.env, async () => execSync(script)).then(() => {
  writeVerdict(id, { state: 'done', at, reason: 'Finished.' });
});`;

export async function measure(bench) {
  const { box, verb } = await bench.machine();
  const recorder = join(box.env.HOME, 'record-attempt.cjs');
  await build({
    stdin: { contents: RECORDER, resolveDir: fileURLToPath(new URL('../../../test/support', import.meta.url)) },
    outfile: recorder,
    bundle: true,
    platform: 'node',
    mainFields: ['module', 'main'],
    logLevel: 'error',
  });
  const path = (index) => `src/${Math.floor(index / 2500)}/${Math.floor(index / 50)}/file-${index}.ts`;
  const paths = Array.from({ length: CHANGED }, (_, index) => path(index));
  const night = `for file in ${paths.join(' ')}; do echo night >> $file; done; git -c gc.auto=0 commit -qam Night`;
  const cells = [];
  let files = 0;
  for (const wanted of bench.quick ? [500, 5000] : [500, 5000, 50_000]) {
    for (; files < wanted; files++) box.write(path(files), `export const value = ${files % 500};\n`.repeat(20));
    // git reads in full every file that is no older than the index.
    await new Promise((resolve) => setTimeout(resolve, 1100));
    box.git('add', '.');
    box.git('-c', 'gc.auto=0', 'commit', '-qm', 'Grow');
    execFileSync(process.execPath, [recorder, `job${wanted}`, night], { cwd: box.project, env: box.env });
    const cases = [
      { name: '`git status`', argv: ['git', 'status'], expect: /On branch/ },
      verb('undo --dry-run', new RegExp(`Would undo .* ${CHANGED} files`)),
      verb('undo', new RegExp(`Undid .* ${CHANGED} files`)),
      verb('undo --redo', new RegExp(`Redid .* ${CHANGED} files`)),
    ];
    cells.push(...besideFirst(await race(box, cases, bench.seconds(3)), `${wanted} files`));
  }
  return { title: 'Undo', note: `The job committed changes to ${CHANGED} files.`, cells };
}
