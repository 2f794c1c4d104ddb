import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';
import { inMilliseconds, race } from '../race.mjs';

export async function measure({ machine, seed, seconds }) {
  const { box, verb } = await machine();
  const { env } = box;
  const project = join(env.HOME, 'long-night');
  await generate(env, `generateNight(${JSON.stringify({ project, commits: 200, bytes: 100e6, seed })})`);

  const { work, spend } = JSON.parse((await box.run('overtime-ctl', ['report', '--json'], { cwd: project })).stdout);
  if (work?.count !== 200 || !spend?.tokens) throw new Error('The report did not read the whole night.');
  const cases = [verb('report', /Commits +200/), verb('report --html', /\.html/)].map((one) => ({
    ...one,
    cwd: project,
  }));
  const queue = await queueCases(await machine());
  const timed = [...(await race(box, cases, seconds(2))), ...(await race(queue.box, queue.cases, seconds(2)))];
  return {
    title: 'Report',
    note: 'One job of 200 commits, with a transcript of 100 MB. For `--all`, 20 tasks in two repositories, each with a work tree, three commits and a transcript of 1 MB.',
    cells: timed.map((one) => ({ ...inMilliseconds(one), limit: '< 1000' })),
  };
}

async function queueCases({ box, verb }) {
  const projects = [box.project, join(box.env.HOME, 'second')];
  box.git('clone', '-q', ...projects);
  const tasks = Array.from({ length: 20 }, (_, n) => ({ task: `Task ${n}`, project: projects[n % 2] }));
  await generate(box.env, `generateQueue(${JSON.stringify(tasks)}, { bytes: 1e6 })`);
  return { box, cases: [verb('report --all', /20 jobs.*\n60 commits/), verb('report --all --html', /\.html/)] };
}

/** Makes a call to the generator of test nights, in the machine's home. */
async function generate(env, call) {
  const generator = join(env.HOME, 'generate-night.cjs');
  await build({
    stdin: {
      contents: `import { generateNight, generateQueue } from './generated-night.ts'; ${call};`,
      resolveDir: fileURLToPath(new URL('../../../test/support', import.meta.url)),
    },
    outfile: generator,
    bundle: true,
    platform: 'node',
    mainFields: ['module', 'main'],
    logLevel: 'error',
  });
  execFileSync(process.execPath, [generator], { env });
}
