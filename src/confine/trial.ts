import { existsSync, realpathSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import type { Job } from '../jobs/job.ts';
import type { JobFile } from '../state/paths.ts';
import { jobDir } from '../state/paths.ts';
import { awakeTimeout } from '../system/awake-clock.ts';
import { SECOND } from '../system/clock.ts';
import { Failure } from '../system/errors.ts';
import { makePrivateDir } from '../system/files.ts';
import { isWithin } from '../system/paths.ts';
import { oneLine, shellQuote } from '../system/text.ts';
import { isWritable } from './folders.ts';
import { type Proof, prefixFile } from './proof.ts';
import { variablesIn } from './variables.ts';
import { PINNED, writePrefix } from './write-prefix.ts';

/** Runs a command as a run would, and sees that a write inside succeeds and one outside fails. */
export async function tryConfinement(job: Job, env: NodeJS.ProcessEnv): Promise<Proof> {
  const scratch = join(realpathSync(jobDir(job.id)), 'trial' satisfies JobFile);
  const [script, outside] = [join(scratch, 'confine.sh'), join(scratch, 'outside')];
  const { top } = job.tree;
  // A project that holds overtime's own state, as the home folder does, leaves no place that is safe to try outside.
  const folder = isWritable(top) && !isWithin(scratch, top) ? top : join(scratch, 'inside');
  const inside = join(folder, `.overtime-${job.id}.tmp`);
  try {
    refuseUnusable(job, env);
    makePrivateDir(join(scratch, 'inside'));
    const by = writePrefix(script, job, env, { folders: [folder, '/dev'], exports: {} });
    const command = [outside, inside].map((file) => `(echo >${shellQuote(file)}) 2>/dev/null`).join('; ');
    const { stderr, originalMessage, isCanceled } = await execa(script, [command], {
      cwd: job.project,
      env: { ...env, ...PINNED, SHELL: '/bin/sh' },
      extendEnv: false,
      stdin: 'ignore',
      reject: false,
      cancelSignal: awakeTimeout(10 * SECOND),
    });
    if (existsSync(outside)) return { holds: false, why: `${by} let a write outside the project through` };
    if (existsSync(inside)) return { holds: true, by };
    const cause = oneLine(isCanceled ? '' : stderr.replace(/^overtime: /, '') || (originalMessage ?? ''), 200);
    return { holds: false, why: cause || `a command could not write to the project under ${by}` };
  } catch (error) {
    if (error instanceof Failure) return { holds: false, why: error.message };
    throw error;
  } finally {
    for (const path of [inside, scratch]) rmSync(path, { recursive: true, force: true });
  }
}

/** What would keep Claude Code from using a prefix that works. */
function refuseUnusable(job: Job, env: NodeJS.ProcessEnv): void {
  if ('CLAUDE_CODE_SHELL_PREFIX' in variablesIn(job.project, env).managed)
    throw new Failure("your organisation's settings fix Claude Code's shell prefix");
  if (prefixFile(job.id).includes(' -'))
    throw new Failure(`Claude Code cannot run a script from a path with " -" in it, as XDG_STATE_HOME has`);
}
