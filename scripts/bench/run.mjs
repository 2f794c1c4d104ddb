// The part of the benchmark that runs in the private network. Tables go to stdout, progress to stderr.
import { readFileSync, writeFileSync } from 'node:fs';
import { cpus, loadavg, release, totalmem, type } from 'node:os';
import { workbench } from './machine.mjs';
import { readOptions } from './options.mjs';
import { missesIn, renderTable } from './table.mjs';

const PAGE = 'docs/performance.md';
const HEADING = '\n## Figures\n\n';

const { suites, docs, ...options } = readOptions(process.argv.slice(2));
const bench = workbench(process.env.BENCH_PREFIX, options);
process.once('SIGINT', () => bench.close().finally(() => process.exit(130)));

const printed = [];
const print = (text) => {
  printed.push(text);
  console.log(text);
};

const hardware = `${cpus().length} cores of ${cpus()[0].model}, ${Math.round(totalmem() / 2 ** 30)} GB`;
const software = `${type()} ${release().split('-')[0]}, Node ${process.version}`;
print(`${hardware}, ${software}. Seed ${options.seed}, load ${loadavg()[0].toFixed(1)} at the start.`);

const misses = [];
try {
  for (const name of suites) {
    console.error(`${Math.round(process.uptime())}s: ${name}…`);
    const table = await (await import(`./suites/${name}.mjs`)).measure(bench);
    print(`\n${renderTable(table)}`);
    misses.push(...missesIn(table));
  }
} finally {
  await bench.close();
}
print(`\n### Misses\n\n${misses.map((miss) => `- ${miss}`).join('\n') || 'None.'}`);
if (docs) writeFileSync(PAGE, `${readFileSync(PAGE, 'utf8').split(HEADING)[0]}${HEADING}${printed.join('\n')}\n`);
console.error(`${Math.round(process.uptime())}s: done`);
