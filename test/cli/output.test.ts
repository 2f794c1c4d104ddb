import { expect, test } from 'vitest';
import { CLI, sandbox } from '../support/sandbox.ts';
import { generateSession } from '../support/transcripts.mjs';

test.for([['spend', '--json'], ['doctor'], ['config'], ['--help']])(
  '%s ends quietly when its reader has left',
  async (args, context) => {
    const box = sandbox(context);
    generateSession(box.claudeDir, { cwd: box.project });
    const script = 'exec > >(true); wait $!; exec node "$@"';
    const { stderr, signal } = await box.run('bash', ['-c', script, 'bash', CLI, ...args]);
    expect({ stderr, signal }).toEqual({ stderr: '', signal: undefined });
  },
);
