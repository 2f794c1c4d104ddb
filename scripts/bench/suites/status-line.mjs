import { appendFileSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { inSeconds } from '../../../test/support/mock-api.ts';
import { replyRow } from '../../../test/support/transcripts.mjs';
import { asRatio, besideFirst, NODE, race } from '../race.mjs';

const NOTICE = { type: 'system', subtype: 'informational', content: 'Usage limit reached · continuing automatically' };
/** How the transcript ends while a job waits for a reset. */
const AT_LIMIT = `${replyRow({ id: 'limit', model: '<synthetic>', isApiErrorMessage: true })}${JSON.stringify(NOTICE)}\n`;

export async function measure(bench) {
  const { job } = await bench.run();
  const cells = [];
  for await (const [size, { box, session, settings, slash, perform, plantJob }] of bench.sizes()) {
    await perform(slash('/budget-arm 1000000usd', { session_id: 'armed' }));
    const refresh = (name, argv, expect, { kind = 'normal', id = session.id } = {}) => ({
      ...{ name, argv, expect },
      input: JSON.stringify({ ...sample(kind, box.project), session_id: id, transcript_path: session.transcript }),
      before: () => void session.appendTurn(),
    });
    const ours = (name, ...rest) => ({
      ...refresh(name, ['sh', '-c', settings.statusLine.command], ...rest),
      limit: '≤ 2',
    });
    const withBudget = ours('Subscription, budget armed', /budget/, { id: 'armed' });
    const withKey = { ...ours('API key', /spent/, { kind: 'api-key' }), env: { ANTHROPIC_API_KEY: 'dummy-key' } };
    // With the server's figures and no budget the transcript is not read, so this case adds no turn to it.
    const idle = { ...ours('Subscription', /^OT: 42%/), before: undefined };
    const estimated = ours('Subscription, estimated', /~\d+%/, { kind: 'api-key' });
    // A state folder in which no window is known.
    estimated.env = { XDG_STATE_HOME: join(box.dir, 'other-state'), CLAUDE_OVERTIME_WARN_AT: '1000000000' };
    const waiting = { ...job, session: { ...job.session, transcript: session.transcript }, run: undefined };
    const removeJobs = [];
    const withJob = (origin) => {
      removeJobs.push(plantJob({ ...waiting, id: origin, origin, phase: { state: 'waiting' } }));
      box.write(join(box.state, 'sessions', origin, 'job.json'), JSON.stringify({ version: 1, id: origin }));
      const before = () => appendFileSync(session.transcript, AT_LIMIT);
      return { ...ours(`Subscription, ${origin} job waiting`, /resumes/, { id: origin }), before };
    };
    const beside = {
      ...idle,
      name: "Beside the user's own `echo`",
      env: { OVERTIME_STATUS_BESIDE: 'echo' },
    };
    const cases = [NODE, idle, withBudget, withJob('asked'), withJob('automatic'), estimated, withKey, beside];
    cells.push(...besideFirst(await race(box, cases, bench.seconds(25)), size));
    for (const remove of removeJobs) remove();

    const peers = [
      refresh('`ccusage statusline`', ['sh', '-c', 'exec ccusage statusline --offline'], /session/),
      refresh('`ccstatusline`', ['sh', '-c', 'exec ccstatusline'], /Ctx/),
    ];
    // Their refreshes take seconds at 1 GB.
    const turns = size === '1 GB' ? { rounds: 1, warmUp: false } : {};
    const [own, ...theirs] = await race(box, [withBudget, ...peers], bench.seconds(2), turns);
    cells.push(...theirs.map((peer) => asRatio({ ...peer, limit: size === '0.1 MB' ? '≥ 1' : '≥ 2' }, own, size)));
  }
  return { title: 'Status line', note: 'The peers are given as multiples of our line with a budget armed.', cells };
}

function sample(kind, project) {
  const text = readFileSync(new URL(`../../../test/fixtures/statusline-${kind}.json`, import.meta.url), 'utf8');
  const payload = JSON.parse(text.replaceAll('/home/user/project', project));
  for (const window of Object.values(payload.rate_limits ?? {})) window.resets_at = inSeconds(7200);
  return payload;
}
