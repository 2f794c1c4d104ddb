import { budgetStatus } from '../budget/budget.ts';
import { haltAtCap } from '../budget/fuse.ts';
import { dollarCap } from '../jobs/decide/caps.ts';
import type { StartedJob } from '../jobs/job.ts';
import type { Spend } from '../meter/meter.ts';

/** `spent` is for when Claude Code has stopped at it, and gives the reason. */
type Allowance = { dollars: number; spent(): string };

/** The dollars that the next attempt may spend: what the job's budget or its session's leaves, whichever is less. */
export function allowanceOf(job: StartedJob, metered: Spend): Allowance | undefined {
  const { session, unloggedUsd = 0 } = job.run;
  const own = dollarCap(job, metered);
  const fuse = budgetStatus(session);
  const allowances: Allowance[] = own ? [{ dollars: own.left, spent: () => own.message }] : [];
  if (fuse?.cap.unit === 'usd') {
    allowances.push({
      dollars: fuse.cap.value - fuse.spent.value - unloggedUsd,
      spent: () => haltAtCap(session.id, fuse),
    });
  }
  return allowances.sort((a, b) => a.dollars - b.dollars)[0];
}
