import { appendFileSync } from 'node:fs';
import { inMilliseconds, race } from '../race.mjs';

/** A real session records how it is billed. */
const ROUTE = { type: 'api-request-route', provider: 'customEndpoint', credential: 'login' };

/** What a user waits for at bedtime, on real systemd, with the check under it. */
export async function measure(bench) {
  const cells = [];
  for (const [column, bytes] of Object.entries({ '0.1 MB': 1e5, '100 MB': 1e8 })) {
    const { box, ctl, session, slash, verb } = await bench.machine({ systemd: true, bytes });
    appendFileSync(session.transcript, `${JSON.stringify(ROUTE)}\n`);
    const limit = '≤ 500';
    const withdraw = () => ctl('cancel', '--all');
    const newest = async () => JSON.parse(await ctl('list', '--json'))[0].id;
    const cases = [
      { ...slash('/overtime 2h --task Parse'), name: '`/overtime 2h`', expect: /in 2h|in 1h 59m/, limit },
      {
        ...verb('reply', /./),
        before: async () => ({ argv: ['overtime-ctl', 'reply', await newest(), 'Use Postgres'] }),
        after: withdraw,
      },
      { ...slash('/overtime add Parse --at 2h'), name: '`/overtime add`', expect: /Queued/, after: withdraw },
    ];
    const times = await race(box, cases, 0, { rounds: bench.quick ? 3 : 7 });
    cells.push(...times.map((one) => ({ ...inMilliseconds(one, column), limit: one.limit })));
  }
  return { title: 'At bedtime', note: 'By the size of the session, which is one long turn.', cells };
}
