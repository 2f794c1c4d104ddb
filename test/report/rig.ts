import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { vi } from 'vitest';
import { saveJob } from '../../src/jobs/store.ts';
import { writeVerdict } from '../../src/jobs/verdict.ts';
import { generateNight } from '../support/generated-night.ts';
import { CLI, sandbox } from '../support/sandbox.ts';

export const HOSTILE =
  '\x1b]0;title\x07\x1b[2J\x9b31m\u202e</pre></title></style>"><script>alert(1)</script><img src=x onerror=alert(1)>';

/** A sandbox with a finished night in it. `prepare` sets up the project as the user left it. */
export async function morning(context, { prepare, homeName, projectName, ...night } = {}) {
  const box = sandbox(context, { homeName, projectName });
  box.write(join(box.bin, 'overtime-ctl'), `#!/bin/sh\nexec node '${CLI}' "$@"\n`, 0o755);
  vi.stubEnv('HOME', box.home);
  box.defer(() => vi.unstubAllEnvs());
  const prepared = prepare?.(box);
  const { job, truth } = await generateNight({ project: box.project, ...night });
  const jobFile = (name) => join(box.state, 'jobs', job.id, name);
  const report = async (...args) => (await box.cli(['report', ...args], { cwd: box.home, reject: true })).stdout;
  return {
    ...{ box, job, truth, prepared, jobFile, report },
    json: async () => JSON.parse(await report('--json')),
    /** Changes the record and the verdict. With no verdict, the job is live. */
    rewrite(changes, verdict) {
      saveJob({ ...job, ...changes });
      rmSync(jobFile('final'), { force: true });
      if (verdict) writeVerdict(job.id, { at: job.run.endedAt, ...verdict });
    },
  };
}

/** Runs the command under a heading exactly as it is printed, from another folder. */
export function paste(box, screen, heading, more = {}) {
  const [, command] = new RegExp(`^${heading}.*:\\n((?:  .*\\n?)+)`, 'm').exec(screen);
  return box.run('sh', ['-c', command], { cwd: '/', reject: true, ...more });
}
