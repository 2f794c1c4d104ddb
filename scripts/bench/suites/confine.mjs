import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { waitFor } from '../../../src/system/wait.ts';
import { DONE } from '../../../test/support/night.ts';
import { inMilliseconds, race } from '../race.mjs';

export async function measure(bench) {
  const { box, claude, ctl } = await bench.machine();
  const { session_id: session } = await claude.print('Build the parser');
  claude.api.answer = () => DONE;
  const { id } = JSON.parse(await ctl('schedule', 'now', '--session', session, '--json'));
  const prefix = await prefixOf(box, id);
  const env = { SHELL: '/bin/bash' };
  const [shell, command, sh, hook] = await race(
    box,
    [
      { name: '`bash -c true`', argv: ['/bin/bash', '-c', 'true'] },
      { name: 'Added to a command', argv: [prefix, 'true'], env },
      { name: '`sh -c true`', argv: ['/bin/sh', '-c', 'true'] },
      { name: 'Added to a hook', argv: [prefix, 'true'], env: { CLAUDE_PROJECT_DIR: box.project } },
    ].map((one) => ({ ...one, expect: /^$/ })),
    bench.seconds(8),
  );
  const added = (one, base) => inMilliseconds({ ...one, wall: one.wall - base.wall, cpu: one.cpu - base.cpu });
  return {
    title: 'Confinement',
    cells: [inMilliseconds(shell), { ...added(command, shell), limit: '< 10' }, added(hook, sh)],
  };
}

/** The script that a real run was given, once that run is over and the machine quiet. */
async function prefixOf(box, id) {
  const file = (name) => join(box.state, 'jobs', id, name);
  await waitFor(() => existsSync(file('final')) && !existsSync(file('setup')), 60_000);
  const { exitCode } = await box.run(file('confine.sh'), ['touch ~/outside']);
  if (exitCode !== 1) throw new Error('The run was not confined.');
  return file('confine.sh');
}
