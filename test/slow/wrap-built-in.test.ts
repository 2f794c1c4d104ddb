import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { realClaude } from '../support/claude.ts';
import { sandbox } from '../support/sandbox.ts';
import { limitFor, prompted } from '../wrapper/rig.ts';

// Claude Code continues by itself 70 to 100 seconds after the reset.
test.concurrent.for([
  ['the wrapper', 1, 'proceed'],
  ['Claude Code', 135, 'usage limit has reset'],
])('there is one resume when %s comes first', { timeout: 240_000 }, async ([, buffer, prompt], context) => {
  const box = sandbox(context);
  const { api } = await realClaude(context, box);
  const limit = limitFor(api, 5);
  const term = await prompted(box, ['--resume-buffer', String(buffer)]);
  await term.see('Continuing automatically');
  await sleep(limit.at + 145_000 - Date.now());
  expect(api.requests.slice(1).map(({ turn }) => turn)).toEqual([expect.stringContaining(prompt)]);
});
