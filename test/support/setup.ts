import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import fc from 'fast-check';
import { afterAll } from 'vitest';

fc.configureGlobal({ seed: Number(process.env.SEED ?? 20270102) });

// Code that tests call in-process must not find the developer's own configuration either.
for (const name of Object.keys(process.env)) {
  if (/^(CLAUDE|ANTHROPIC|XDG_|DBUS_|GIT_|BURNSTOP|FLIGHT_|OVERTIME_(?!TEST))/.test(name)) delete process.env[name];
}
const home = realpathSync(mkdtempSync(join(tmpdir(), 'ot-home-')));
process.env.HOME = home;
afterAll(() => rmSync(home, { recursive: true, force: true }));
