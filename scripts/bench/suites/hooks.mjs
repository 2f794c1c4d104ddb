import { besideFirst, NODE, race } from '../race.mjs';

export async function measure(bench) {
  const { job, hooks } = await bench.run();
  const cells = [];
  for await (const [size, machine] of bench.sizes(['0.1 MB', '100 MB', '1 GB'])) {
    const { box, hook, slash, perform, plantJob } = machine;
    await perform(slash('/budget-arm 1000000usd', { session_id: 'armed' }));
    box.write(`${box.state}/sessions/halted/halted`, '');
    const prompt = { prompt: 'Now the lexer' };
    const agent = { tool_name: 'Agent', tool_response: { content: [{ type: 'text', text: 'The tests pass.' }] } };
    const attended = [
      { ...hook('SessionStart', { source: 'resume' }), name: 'SessionStart' },
      { ...hook('UserPromptSubmit', prompt), name: 'UserPromptSubmit' },
      { ...hook('UserPromptSubmit', { ...prompt, session_id: 'armed' }), name: 'UserPromptSubmit, budget armed' },
      { ...hook('Stop', { session_id: 'armed' }), name: 'Stop, budget armed' },
      { ...hook('PreToolUse', { session_id: 'halted' }), name: 'PreToolUse, halted', expect: /"deny"/ },
      { ...hook('PostToolUse', agent), name: 'PostToolUse of a subagent' },
      { ...hook('StopFailure', { error: 'server_error' }), name: 'StopFailure, no limit' },
      { ...hook('SessionEnd', { reason: 'prompt_input_exit' }), name: 'SessionEnd' },
    ];
    // The job exists only while its own hook runs, or SessionStart would set about repairing it.
    const inRun = (event, fields) => ({
      ...hook(event, fields, { hooks, env: { OVERTIME_JOB: job.id } }),
      name: `In a run: ${event}`,
      before: () => ({ after: plantJob(job) }),
    });
    const unattended = [
      inRun('SessionStart', { source: 'resume' }),
      inRun('UserPromptSubmit', prompt),
      inRun('PermissionRequest', { tool_name: 'Write', tool_input: { file_path: '/etc/hosts' } }),
      inRun('Stop', { last_assistant_message: 'All finished.\nOVERTIME: done' }),
    ];
    const commands = [
      ['/budget', /No budget is armed/],
      ['/budget-arm 5usd', /Budget armed/],
      ['/budget-status', /of \$5/],
      ['/budget-reset', /\$5/],
      ['/budget-disarm', /disarmed|removed/i],
      ['/budget-default 20usd', /\$20/],
      ['/overtime 2h --task Parse --dry-run', /Would resume/],
      ['/overtime status', /Job:/],
    ].map(([typed, expect]) => ({ ...slash(typed), expect }));
    const cases = [NODE, ...[...attended, ...unattended].map((each) => ({ ...each, limit: '≤ 2' })), ...commands];
    cells.push(...besideFirst(await race(box, cases, bench.seconds(10)), size));
  }
  return { title: 'Other hooks and slash commands', cells };
}
