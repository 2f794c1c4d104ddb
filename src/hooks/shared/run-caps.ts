import { type HookInput, type HookReply, stop } from '../../claude/payloads.ts';
import { budgetReached } from '../../jobs/caps.ts';
import type { Job } from '../../jobs/job.ts';
import { haltRun, runHalt } from '../../run/halt.ts';
import { fuseAtStep, replyTo } from '../../spend/fuse.ts';
import { meter, quickTotal } from '../../spend/meter.ts';

/**
 * Stops the calling agent once the job's budget, the session's or the loop fuse has been reached by any agent, and
 * warns one that is about to blow that fuse.
 */
export function stopAtCap(job: Job, input: HookInput): HookReply | undefined {
  const earlier = runHalt(job.id);
  if (earlier) return stop(earlier);
  const reply = replyTo(input, fuseAtStep(input, job.terms));
  const halt = reply?.stopReason ?? jobBudgetReached(job, input);
  if (!halt) return reply?.hookSpecificOutput && reply;
  haltRun(job.id, halt);
  return stop(halt);
}

function jobBudgetReached(job: Job, { transcript_path: transcript, agent_id: agent }: HookInput): string | undefined {
  const seemsReached = job.terms.budgets.length > 0 && budgetReached(job, quickTotal(transcript, agent));
  return seemsReached ? budgetReached(job, meter(transcript)) : undefined;
}
