import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { besideFirst, race } from '../race.mjs';

export async function measure(bench) {
  const cells = [];
  for await (const [size, { box, session, verb }] of bench.sizes()) {
    const forget = () => rmSync(join(box.state, 'spend'), { recursive: true, force: true });
    const isTrue = (tokens) => tokens === session.truth.tokens;
    const spend = verb(`spend --json --transcript ${session.transcript}`, (out) => isTrue(JSON.parse(out).tokens));
    const cases = [
      {
        name: '`ccusage session`',
        argv: ['ccusage', 'session', '--offline', '--json'],
        expect: (out) => JSON.parse(out).totals.totalTokens > 0.9 * session.truth.tokens,
      },
      { ...spend, name: '`spend`, nothing cached', before: forget, limit: size === '100 MB' ? '≤ 0.55' : undefined },
      { ...spend, name: '`spend` again' },
    ];
    cells.push(
      ...besideFirst(await race(box, cases, bench.seconds(size === '100 MB' ? 12 : 2), { warmUp: false }), size),
    );

    forget();
    const probe = box.write(
      join(box.dir, 'peak.cjs'),
      `process.on('exit', () => console.error(/VmHWM:\\s*(\\d+)/.exec(require('fs').readFileSync('/proc/self/status'))[1]))`,
    );
    const { stderr } = await box.run('node', ['-r', probe, bench.cli, ...spend.argv.slice(1)], { reject: true });
    cells.push({
      name: 'Peak memory of the scan',
      column: size,
      value: stderr / 1024,
      unit: 'MB',
      limit: size === '100 MB' ? '< 70' : undefined,
    });
  }
  return { title: 'Full spend scan', note: 'The targets are for 100 MB.', cells };
}
