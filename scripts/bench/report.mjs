import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

const RUNS = 5;

/** Times `report` on a night of 200 commits and a 100 MB transcript, built in `env.HOME`. `cli` is dist/cli.cjs. */
export async function benchReport({ cli, env, seed }) {
  const project = join(env.HOME, 'long-night');
  const generator = join(env.HOME, 'generate-night.cjs');
  const options = JSON.stringify({ project, commits: 200, bytes: 100e6, seed });
  await build({
    stdin: {
      contents: `import { generateNight } from './generated-night.ts'; generateNight(${options});`,
      resolveDir: fileURLToPath(new URL('../../test/support', import.meta.url)),
    },
    outfile: generator,
    bundle: true,
    platform: 'node',
    mainFields: ['module', 'main'],
    logLevel: 'error',
  });
  execFileSync(process.execPath, [generator], { env });

  const report = (...flags) => execFileSync(process.execPath, [cli, 'report', ...flags], { env, cwd: project });
  const { work, spend } = JSON.parse(report('--json'));
  if (work?.count !== 200 || !spend?.tokens) throw new Error('The report did not read the whole night.');
  const median = (flags) => {
    const times = Array.from({ length: RUNS }, () => {
      const start = performance.now();
      report(...flags);
      return performance.now() - start;
    });
    return Math.round(times.sort((a, b) => a - b)[RUNS >> 1]);
  };
  return [
    { name: 'report, 200 commits and 100 MB', value: median([]), unit: 'ms', target: 1000 },
    { name: 'report --html, 200 commits and 100 MB', value: median(['--html']), unit: 'ms', target: 1000 },
  ];
}
