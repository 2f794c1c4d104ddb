import { existsSync, rmSync, statSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { bash } from '../../../test/support/mock-api.ts';

/** The size of the transcript, and of the conversation that each request carries. */
const SIZES = { '0.1 MB, short': [1e5, 0], '10 MB, 0.5 MB sent': [1e7, 5e5], '100 MB, 2 MB sent': [1e8, 2e6] };
const STEPS = 25;
const BUDGET = { BURNSTOP_BUDGET: '1000000usd' };
const ON = { OVERTIME_MODULE: '1' };
const EMPTY_HOOK = { hooks: { PostToolBatch: [{ hooks: [{ type: 'command', command: 'node -e 0' }] }] } };

const CASES = [
  { name: 'Hooks alone, nothing armed' },
  { name: 'An empty Node hook adds', args: ['--settings', JSON.stringify(EMPTY_HOOK)] },
  { name: 'A budget, by hooks alone, adds', env: BUDGET },
  { name: 'The module, nothing armed, adds', env: ON },
  { name: 'The module and a budget add', env: { ...ON, ...BUDGET } },
];

export async function measure(bench) {
  const cells = [];
  for (const [column, [bytes, sent]] of Object.entries(SIZES)) {
    const machine = await bench.machine({ bytes });
    await machine.box.run('overtime-ctl', ['install'], { env: ON, reject: true });
    const gaps = CASES.map(() => []);
    for (let round = 0; round < (bench.quick ? 2 : 6); round++) {
      for (const [index, one] of CASES.entries()) gaps[index].push(...(await gapsOf(machine, one, sent)));
    }
    const [base, ...others] = gaps.map(lowerQuartile);
    const added = others.map((gap) => gap - base);
    cells.push(...CASES.map(({ name }, index) => ({ name, column, value: [base, ...added][index], unit: 'ms' })), {
      name: 'The last, over the empty hook',
      column,
      value: added.at(-1) / added[0],
      unit: '×',
      limit: '≤ 0.5',
    });
  }
  const note = "The gap between the real Claude Code's requests, with one shell command in each: the lower quartile.";
  return { title: 'A budget, between requests', note, cells };
}

/** The cases take turns only every few seconds, so a busy spell of the machine does not fall on all alike. */
function lowerQuartile(values) {
  return values.toSorted((a, b) => a - b)[Math.floor(values.length / 4)];
}

async function gapsOf({ box, claude, session }, { name, args = [], env = {} }, sent) {
  const { api } = claude;
  const { size } = statSync(session.transcript);
  const times = [];
  api.answer = ({ at, history }) => {
    if (history.length < sent) return { text: 'The conversation was cut.' };
    api.requests.length = 0;
    return times.push(at) > STEPS ? {} : bash(`echo ${times.length}`);
  };
  const flags = ['--resume', session.id, '--allowedTools', 'Bash', '--permission-mode', 'acceptEdits', ...args];
  const { result } = await claude.print(`Work. ${'Some more words. '.repeat(sent / 17)}`, flags, { env });
  const notes = join(box.state, 'sessions', session.id);
  const counted = existsSync(join(notes, 'budget-counted'));
  if (times.length <= STEPS || counted !== Boolean(env.OVERTIME_MODULE && env.BURNSTOP_BUDGET))
    throw new Error(`"${name}" did not do its work: ${result}`);
  truncateSync(session.transcript, size);
  rmSync(notes, { recursive: true });
  return times.slice(1).map((at, index) => at - times[index]);
}
