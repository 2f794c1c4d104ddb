import { type HookInput, type HookReply, stop } from '../../claude/payloads.ts';
import { budgetReached } from '../../jobs/caps.ts';
import type { Job } from '../../jobs/job.ts';
import { haltRun, runHalt } from '../../run/halt.ts';
import { fuseAtStep } from '../../spend/fuse.ts';
import { meter } from '../../spend/meter.ts';

/** Stops the calling agent once the job's budget, the session's or the loop fuse has been reached by any agent. */
export function stopAtCap(job: Job, input: HookInput): HookReply | undefined {
  const halt = runHalt(job.id) ?? capReached(job, input);
  if (!halt) return undefined;
  haltRun(job.id, halt);
  return stop(halt);
}

function capReached(job: Job, input: HookInput): string | undefined {
  const fuse = fuseAtStep(input, { alwaysWatchLoops: true });
  if (fuse && 'halt' in fuse) return fuse.halt.message;
  return job.terms.budgets.length > 0 ? budgetReached(job, meter(input.transcript_path)) : undefined;
}
