import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { policies } from '../../src/claude/config/policy.ts';
import { sandbox } from '../support/sandbox.ts';

test("policy is read from the server's copy, a profile and drop-ins, strongest first", async (context) => {
  const box = sandbox(context);
  box.write(join(box.bin, 'plutil'), '#!/bin/sh\n[ "$1 $2 $3 $4" = "-convert json -o -" ] && cat "$5"\n', 0o755);
  vi.stubEnv('PATH', box.env.PATH);
  vi.stubEnv('CLAUDE_CONFIG_DIR', box.claudeDir);
  box.defer(() => vi.unstubAllEnvs());
  const paths = [
    join(box.claudeDir, 'remote-settings.json'),
    'com.anthropic.claudecode.plist',
    'managed-settings.d/20-team.json',
    'managed-settings.d/10-all.json',
  ].map((path) => box.write(path, '{ "allowManagedHooksOnly": true }'));
  box.write('managed-settings.d/30-broken.json', '{');
  box.write('managed-settings.d/notes.txt', '{}');
  expect(await policies(box.project, box.project)).toEqual(
    paths.map((path) => ({ path, settings: { allowManagedHooksOnly: true } })),
  );
});
