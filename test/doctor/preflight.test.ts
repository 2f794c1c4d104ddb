import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { preflight } from '../../src/lifecycle/schedule/preflight.ts';
import { schedulerNamed } from '../../src/schedulers/choose.ts';
import { sandbox } from '../support/sandbox.ts';

vi.mock('node:fs', async (original) => {
  const fs = await original();
  return { ...fs, readdirSync: vi.fn(fs.readdirSync) };
});

test("a project that macOS's privacy rules close to the job is refused with the fix", async (context) => {
  const platform = vi.spyOn(process, 'platform', 'get').mockReturnValue('darwin');
  context.onTestFinished(() => platform.mockRestore());
  readdirSync.mockImplementationOnce(() => {
    throw Object.assign(new Error('operation not permitted'), { code: 'EPERM' });
  });
  await expect(preflight({ project: '/Users/a/Documents/app' })).rejects.toThrow(/out of Documents.*System Settings/);
});

test.for([
  ['no', true],
  ['yes', false],
])('with Linger=%s, the command that outlasts a logout is given: %s', async ([linger, given], context) => {
  const box = sandbox(context);
  box.write(join(box.bin, 'loginctl'), `#!/bin/sh\necho ${linger}\n`, 0o755);
  vi.stubEnv('PATH', box.env.PATH);
  box.defer(() => vi.unstubAllEnvs());
  const caveats = await (await schedulerNamed('systemd')).caveats();
  expect(caveats.join().includes('loginctl enable-linger')).toBe(given);
});
