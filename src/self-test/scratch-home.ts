import { mkdirSync, mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { writeAtomic } from '../system/files.ts';
import { packageFile } from '../system/folders.ts';
import { shellQuote } from '../system/text.ts';

type Scratch = { home: string; project: string; env: Record<string, string> };

/** Only what is needed to reach this machine's scheduler. */
const KEPT = [
  'XDG_RUNTIME_DIR',
  'DBUS_SESSION_BUS_ADDRESS',
  'OVERTIME_SCHEDULER',
  'USER',
  'LOGNAME',
  'LANG',
  'TZ',
  'TERM',
];

export const REHEARSAL_OPENING =
  'A rehearsal in a scratch home, with a stand-in for claude. Your own settings and sessions are not touched.\n';

export function checkLine(claim: string, holds: boolean): string {
  return `${holds ? 'ok    ' : 'FAILED'} ${claim}`;
}

/** Runs `work` with a throwaway home and project, and an environment in which `claude` is the built-in stand-in. */
export async function inScratchHome<T>(work: (scratch: Scratch) => Promise<T>): Promise<T> {
  const home = realpathSync(mkdtempSync(join(tmpdir(), 'overtime-rehearsal-')));
  try {
    const [project, bin] = [join(home, 'project'), join(home, 'bin')];
    mkdirSync(project);
    const self = [process.execPath, packageFile('dist/cli.cjs')].map(shellQuote).join(' ');
    writeAtomic(join(bin, 'claude'), `#!/bin/sh\nexec ${self} stand-in "$@"\n`, { mode: 0o700 });
    writeAtomic(join(home, '.config/overtime/config.json'), '{ "notify": false }');
    const kept = KEPT.flatMap((name) => (process.env[name] ? [[name, process.env[name]]] : []));
    return await work({
      home,
      project,
      env: { ...Object.fromEntries(kept), HOME: home, PATH: `${bin}:${process.env.PATH}` },
    });
  } finally {
    rmSync(home, { recursive: true, force: true, maxRetries: 5 });
  }
}
