import { type HookInput, type HookReply, stop } from '../../claude/payloads.ts';
import { budgetReached } from '../../jobs/caps.ts';
import type { Job } from '../../jobs/job.ts';
import { haltRun, runHalt } from '../../run/halt.ts';
import { fuseAtStep } from '../../spend/fuse.ts';
import { meter, quickTotal } from '../../spend/meter.ts';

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
  const { transcript_path: transcript, agent_id: agent } = input;
  const seemsReached = job.terms.budgets.length > 0 && budgetReached(job, quickTotal(transcript, agent));
  return seemsReached ? budgetReached(job, meter(transcript)) : undefined;
}
