// A case is { name, argv, input, env, cwd, expect, before, after, limit }. `expect` is a pattern or a test for its output,
// and `before` may return fields for that one run.

export const NODE = { name: '`node -e 0`', argv: [process.execPath, '-e', '0'], expect: /^$/ };

/** bash starts the case and times it, so the cost of forking this much larger process stays out. */
const TIMED = ['--norc', '-c', `TIMEFORMAT='%3R %3U %3S'; time "$@"`, 'bash'];

/**
 * Runs the cases in turns, so that a busy spell of the machine falls on all alike, for about `seconds` after a round
 * to warm up. Resolves to each case with its typical `wall` and `cpu` milliseconds.
 */
export async function race(box, cases, seconds, { rounds = 3, warmUp = true } = {}) {
  if (warmUp) for (const one of cases) await sample(box, one);
  const samples = cases.map(() => []);
  const end = performance.now() + seconds * 1000;
  for (let round = 0; round < rounds || performance.now() < end; round++) {
    for (const [index, one] of cases.entries()) samples[index].push(await sample(box, one));
  }
  return cases.map((one, index) => {
    const [wall, cpu] = ['wall', 'cpu'].map((kind) => middleMean(samples[index].map((times) => times[kind])));
    return { ...one, wall, cpu };
  });
}

export function inMilliseconds({ name, wall, cpu }, column) {
  return { name, column, value: wall, cpu, unit: 'ms' };
}

export function asRatio({ name, wall, cpu, limit }, base, column) {
  return { name, column, value: wall / base.wall, cpu: cpu / base.cpu, unit: '×', limit };
}

/** The first in milliseconds, and the others as its multiples. */
export function besideFirst([base, ...others], column) {
  return [inMilliseconds(base, column), ...others.map((one) => asRatio(one, base, column))];
}

async function sample(box, one) {
  const { name, argv, input = '', env, cwd = box.project, expect, after } = { ...one, ...(await one.before?.()) };
  const { stdout, stderr, exitCode } = await box.run('bash', [...TIMED, ...argv], { input, env, cwd });
  // A case that failed early would pass for a fast one.
  if (exitCode !== 0 || !(expect instanceof RegExp ? expect.test(stdout) : expect(stdout))) {
    throw new Error(`${name} did not do its work (exit ${exitCode}):\n${stdout.slice(0, 2000)}\n${stderr}`);
  }
  await after?.();
  const [real, user, system] = /(\d+\.\d{3}) (\S+) (\S+)$/.exec(stderr).slice(1).map(Number);
  return { wall: real * 1000, cpu: (user + system) * 1000 };
}

/** The mean of the middle half: as steady as a median, and finer than bash's whole milliseconds. */
function middleMean(values) {
  const cut = Math.round(values.length / 4);
  const middle = values.length < 3 ? values : values.toSorted((a, b) => a - b).slice(cut, -cut);
  return middle.reduce((sum, value) => sum + value) / middle.length;
}
