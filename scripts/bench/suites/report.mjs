import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';
import { inMilliseconds, race } from '../race.mjs';

export async function measure({ machine, seed, seconds }) {
  const { box, verb } = await machine();
  const { env } = box;
  const project = join(env.HOME, 'long-night');
  const generator = join(env.HOME, 'generate-night.cjs');
  const options = JSON.stringify({ project, commits: 200, bytes: 100e6, seed });
  await build({
    stdin: {
      contents: `import { generateNight } from './generated-night.ts'; generateNight(${options});`,
      resolveDir: fileURLToPath(new URL('../../../test/support', import.meta.url)),
    },
    outfile: generator,
    bundle: true,
    platform: 'node',
    mainFields: ['module', 'main'],
    logLevel: 'error',
  });
  execFileSync(process.execPath, [generator], { env });

  const { work, spend } = JSON.parse((await box.run('overtime-ctl', ['report', '--json'], { cwd: project })).stdout);
  if (work?.count !== 200 || !spend?.tokens) throw new Error('The report did not read the whole night.');
  const cases = [verb('report', /Commits +200/), verb('report --html', /\.html/)].map((one) => ({
    ...one,
    cwd: project,
  }));
  const cells = (await race(box, cases, seconds(2))).map((one) => ({ ...inMilliseconds(one), limit: '< 1000' }));
  return { title: 'Report', note: 'A night of 200 commits, with a transcript of 100 MB.', cells };
}
