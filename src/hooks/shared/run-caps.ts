import { fuseAfterTools, replyTo } from '../../budget/fuse.ts';
import { type HookInput, type HookReply, stop } from '../../claude/hooks/payloads.ts';
import { budgetReached } from '../../jobs/decide/caps.ts';
import type { Job } from '../../jobs/job.ts';
import { meter, quickTotal } from '../../meter/meter.ts';
import { haltRun, runHalt } from '../../run/halt.ts';

/**
 * Stops the calling agent once the job's budget, the session's or the loop fuse has been reached by any agent, and
 * warns one that is about to blow that fuse.
 */
export function stopAtCap(job: Job, input: HookInput): HookReply | undefined {
  const earlier = runHalt(job.id);
  if (earlier) return stop(earlier);
  const reply = replyTo(input, fuseAfterTools(input, job.terms));
  const halt = reply?.stopReason ?? jobBudgetReached(job, input);
  if (!halt) return reply?.hookSpecificOutput && reply;
  haltRun(job.id, halt);
  return stop(halt);
}

function jobBudgetReached(job: Job, { transcript_path: transcript, agent_id: agent }: HookInput): string | undefined {
  const seemsReached = job.terms.budgets.length > 0 && budgetReached(job, quickTotal(transcript, agent));
  return seemsReached ? budgetReached(job, meter(transcript)) : undefined;
}
