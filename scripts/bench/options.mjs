import { parseArgs } from 'node:util';

/** Each is a file in suites/. */
const SUITES = [
  'tool-calls',
  'module',
  'confine',
  'status-line',
  'scan',
  'hooks',
  'commands',
  'schedule',
  'jobs',
  'queue',
  'snapshots',
  'undo',
  'waiting',
  'wrapper',
  'report',
];

/** Exits with the usage on a mistake. */
export function readOptions(args) {
  try {
    const options = { quick: { type: 'boolean' }, docs: { type: 'boolean' }, seed: { type: 'string' } };
    const { values, positionals } = parseArgs({ args, options, allowPositionals: true });
    const unknown = positionals.find((word) => !SUITES.some((name) => name.includes(word)));
    if (unknown) throw new Error(`No suite is named "${unknown}".`);
    if (values.docs && (values.quick || positionals.length > 0)) throw new Error('--docs takes a full run.');
    const seed = Number(values.seed ?? Date.now() % 1e6);
    if (!Number.isInteger(seed)) throw new Error('The seed must be a whole number.');
    const suites = SUITES.filter((name) => positionals.length === 0 || positionals.some((word) => name.includes(word)));
    return { quick: values.quick ?? false, docs: values.docs, seed, suites };
  } catch (error) {
    console.error(`${error.message}\nUsage: npm run bench -- [--quick] [--docs] [--seed N] [${SUITES.join(' ')}]`);
    process.exit(2);
  }
}
