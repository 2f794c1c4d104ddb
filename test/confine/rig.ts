import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { vi } from 'vitest';
import { confinedCommand } from '../../src/confine/confine.ts';
import { removeOwnFolder } from '../../src/confine/folders.ts';
import { landlock } from '../../src/confine/landlock.ts';
import { shellQuote } from '../../src/system/text.ts';
import { aJob } from '../support/job.ts';
import { need } from '../support/needs.ts';
import { sandbox } from '../support/sandbox.ts';

const MAC = process.platform === 'darwin';

/** On Linux, `sandbox-exec` is a stand-in. */
export const CONFINERS = MAC ? ['sandbox-exec'] : ['Landlock', 'sandbox-exec'];

export function needConfiner(context) {
  const works = MAC || spawnSync('perl', ['-e', 'exit(syscall(444, 0, 0, 1) < 2)']).status === 0;
  need(context, works, 'Landlock, of Linux 5.19 or later');
}

/** A scratch home with a job in it, and a way to run a command under that job's confinement. */
export function confinedBox(context, { by = CONFINERS[0], terms, ...options } = {}) {
  needConfiner(context);
  const box = sandbox(context, options);
  vi.stubEnv('HOME', box.home);
  for (const name of ['XDG_STATE_HOME', 'XDG_CONFIG_HOME', 'CLAUDE_CONFIG_DIR']) vi.stubEnv(name, '');
  box.defer(() => vi.unstubAllEnvs());
  if (by === 'sandbox-exec' && !MAC) standInForSandboxExec(box);
  const id = box.dir.slice(-6);
  const job = aJob({ id, project: box.project, tree: { top: box.project, git: true, at: 0 }, terms });
  box.write(join(box.state, 'jobs', id, 'job.json'), JSON.stringify(job));
  box.defer(() => removeOwnFolder(id));
  const run = async (command, more) => {
    const { file, args, env } = await confinedCommand(job, box.env, command);
    return box.run(file, args, { all: true, env: { ...env, ...more } });
  };
  return { box, job, run };
}

function standInForSandboxExec(box) {
  const enforcer = JSON.stringify(landlock.words([], String).slice(0, -1));
  const words = [process.execPath, join(import.meta.dirname, 'sandbox-exec.mjs'), enforcer];
  box.write(join(box.bin, 'sandbox-exec'), `#!/bin/sh\nexec ${words.map(shellQuote).join(' ')} "$@"\n`, 0o755);
}
