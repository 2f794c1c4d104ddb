import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { endJob } from '../lifecycle/end/end-job.ts';
import { armJob, type Scheduled } from '../lifecycle/schedule/arm.ts';
import type { Draft } from '../lifecycle/schedule/draft-job.ts';
import { writeAtomic } from '../system/files.ts';
import { type Finding, problem } from './finding.ts';

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'];

/**
 * Arms a job on the real scheduler with the user's real login, for as long as `watch` takes. Its records lie in a
 * scratch folder, so it shows in no list and sends no notification. `draft` gets that folder.
 */
export async function withTrialJob(
  draft: (scratch: string) => Promise<Draft>,
  watch: (scheduled: Scheduled, interrupt: AbortSignal) => Promise<Finding[]>,
): Promise<Finding[]> {
  const scratch = realpathSync(mkdtempSync(join(tmpdir(), 'overtime-doctor-')));
  const { env: usual } = process;
  const interrupt = new AbortController();
  const abort = (): void => interrupt.abort();
  for (const signal of SIGNALS) process.on(signal, abort);
  try {
    const { job, env } = await draft(scratch);
    const folders = { XDG_STATE_HOME: scratch, XDG_CONFIG_HOME: scratch };
    process.env = { ...usual, ...folders };
    writeAtomic(join(scratch, 'overtime/config.json'), '{ "notify": false }');
    const scheduled = await armJob({
      job,
      env: { ...env, XDG_STATE_HOME: scratch, CLAUDE_CODE_TMPDIR: scratch },
      notes: [],
    });
    try {
      const findings = await watch(scheduled, interrupt.signal);
      return interrupt.signal.aborted ? [problem('The check was interrupted.')] : findings;
    } finally {
      await endJob(job.id, 'cancelled', 'The trial is over.');
    }
  } finally {
    process.env = usual;
    rmSync(scratch, { recursive: true, force: true, maxRetries: 5 });
    for (const signal of SIGNALS) process.off(signal, abort);
  }
}
