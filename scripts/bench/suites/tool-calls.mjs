import { besideFirst, NODE, race } from '../race.mjs';

const BASH = { command: 'cd src && npm test -- --run 2>&1 | tail -20 && git commit -am "Fix the parser"' };

export async function measure(bench) {
  const { job, hooks } = await bench.run();
  const cells = [];
  for await (const [size, { box, session, hook, slash, perform, plantJob }] of bench.sizes()) {
    await perform(slash('/budget-arm 1000000usd', { session_id: 'armed' }));
    const removeJob = plantJob(job);
    const inRun = { hooks, env: { OVERTIME_JOB: job.id } };
    const guard = (tool_name, tool_input) => hook('PreToolUse', { tool_name, tool_input }, inRun);
    let calls = 0;
    /** A metered step follows one new turn. Each differs from the last, or the loop fuse would blow. */
    const step = (fields, where, metered = true) => ({
      ...hook('PostToolBatch', fields, where),
      before() {
        if (metered) session.appendTurn();
        const tool_calls = [{ tool_name: 'Bash', tool_input: { command: 'npm test' }, tool_response: `${calls++} ok` }];
        return { input: hook('PostToolBatch', { ...fields, tool_calls }).input };
      },
    });
    const cases = [
      NODE,
      {
        ...hook('PreToolUse', { tool_name: 'Bash', tool_input: BASH }),
        name: 'Nothing armed: PreToolUse',
        limit: '≤ 0.2',
      },
      { ...step({}, {}, false), name: 'Nothing armed: PostToolBatch', limit: '≤ 0.2' },
      { ...step({ session_id: 'armed' }), name: 'Budget armed: PostToolBatch', limit: '≤ 2' },
      { ...guard('Bash', BASH), name: 'In a run: guard, shell command', limit: '≤ 2' },
      { ...guard('Bash', { command: 'git push' }), name: 'In a run: guard, refusal', limit: '≤ 2', expect: /"deny"/ },
      { ...guard('Edit', { file_path: `${box.project}/README.md` }), name: 'In a run: guard, edit', limit: '≤ 2' },
      { ...step({}, inRun), name: 'In a run: PostToolBatch with a budget', limit: '≤ 2' },
    ];
    cells.push(...besideFirst(await race(box, cases, bench.seconds(8)), size));
    removeJob();
  }
  return { title: 'Per tool call', cells };
}
