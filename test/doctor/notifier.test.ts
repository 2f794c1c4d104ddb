import { join } from 'node:path';
import { afterEach, expect, test, vi } from 'vitest';
import { checkNotifier } from '../../src/doctor/notifier.ts';
import { sandbox } from '../support/sandbox.ts';

afterEach(() => vi.unstubAllEnvs());

test('doctor names the permission that notifications need on a Mac, and only there', (context) => {
  const box = sandbox(context);
  for (const tool of ['notify-send', 'osascript']) box.write(join(box.bin, tool), '#!/bin/sh\n', 0o755);
  vi.stubEnv('PATH', box.bin);
  expect(checkNotifier({ notify: true }, 'darwin')[0].message).toContain('Script Editor');
  expect(checkNotifier({ notify: true }, 'linux')[0].message).toBe('Notifications go through notify-send.');
  expect(checkNotifier({ notify: false, notifyCommand: 'true' }, 'darwin')[0].message).not.toContain('Script Editor');
});
