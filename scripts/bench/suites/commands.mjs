import { besideFirst, NODE, race } from '../race.mjs';

/** Every verb and slash command that makes, reads or ends a job, in the order of a job's life, on real systemd. */
export async function measure(bench) {
  const { box, claude, ctl, verb, slash } = await bench.machine({ systemd: true });
  const { session_id } = await claude.print('Build the parser');
  claude.api.answer = () => ({ hang: true });
  const typed = (line, expect) => ({
    ...slash(line, { session_id, transcript_path: claude.transcript(session_id) }),
    expect,
  });
  const onLiveJob = (line, expect) => ({
    ...verb(`${line} ID`, expect),
    before: async () => ({ argv: ['overtime-ctl', line, JSON.parse(await ctl('list', '--json'))[0].id] }),
  });
  const fast = [
    NODE,
    { ...verb('--help', /Usage:/), limit: '≤ 2.5' },
    { ...verb('check limit', /5-hour limit/), input: "You've hit your 5-hour limit · resets 8:37am (UTC)" },
    { ...verb('check command --json', /"block": true/), input: 'git push --force' },
    verb('config', /keepDays/),
    verb('completions bash', /overtime-ctl/),
    verb('budget status', /budget/i),
  ];
  const slow = [
    NODE,
    typed('/overtime 2h', /in 2h|in 1h 59m/),
    typed('/overtime report', /parser/),
    typed('/overtime cancel', /Cancelled/),
    verb('schedule 2h', /in 2h|in 1h 59m/),
    verb('logs', /./),
    verb('cleanup', /./),
    onLiveJob('start', /starts now/),
    onLiveJob('cancel', /Cancelled/),
    verb('doctor', /./),
    verb('uninstall', /./),
    verb('install', /./),
    verb('self-test', /./),
  ];
  const quickly = besideFirst(await race(box, fast, bench.seconds(4)));
  const [, ...slowly] = besideFirst(await race(box, slow, 0, { rounds: bench.quick ? 1 : 3, warmUp: false }));
  return { title: 'Commands', cells: [...quickly, ...slowly] };
}
