import { cpSync, existsSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { ROOT, sandbox } from './support/sandbox.ts';

test.for([
  ['1.0.0', false],
  ['0.9.0', true],
])(
  'with %s of a locked 1.0.0 behind a link, setup installs: %s, and spares the shared folder',
  async ([version, installs], context) => {
    const box = sandbox(context);
    const lock = (version) => JSON.stringify({ packages: { 'node_modules/a': { version } } });
    const shared = box.write(join(box.dir, 'shared/.package-lock.json'), lock(version));
    symlinkSync(join(box.dir, 'shared'), join(box.project, 'node_modules'));
    box.write('package-lock.json', lock('1.0.0'));
    box.write('scripts/build.mjs', '');
    cpSync(join(ROOT, 'scripts/setup.mjs'), join(box.project, 'scripts/setup.mjs'));
    box.write(join(box.bin, 'npm'), '#!/bin/sh\nrm -f node_modules/.package-lock.json\ntouch ran\n', 0o755);

    await box.run('node', ['scripts/setup.mjs'], { reject: true });
    expect(existsSync(join(box.project, 'ran'))).toBe(installs);
    expect(readFileSync(shared, 'utf8')).toBe(lock(version));
  },
);
