import { type Amount, formatAmount } from '../../settings/values/amount.ts';
import { formatClock, formatSpan } from '../../system/clock.ts';
import type { Windows } from '../../usage/windows.ts';
import { deadlineOf, type Job } from '../job.ts';

// Each answers with the message for the user if its cap has been reached.

export function deadlineReached(job: Job, at: number): string | undefined {
  const deadline = deadlineOf(job);
  if (deadline === undefined || at < deadline) return undefined;
  const cap = job.terms.until ? `--until ${formatClock(deadline, deadline)}` : formatSpan(job.terms.maxRunTime);
  return `Its time cap (${cap}) ended it.`;
}

export function reserveReached({ terms: { reserve, until = 0 } }: Job, windows: Windows): string | undefined {
  if (!reserve) return undefined;
  const named = [['5-hour', windows.fiveHour] as const, ['weekly', windows.sevenDay] as const];
  // A window that resets before the user is due back is not the one they will need.
  const [name, window] = named.find(([, it]) => it && it.percent >= 100 - reserve && it.resetsAt > until) ?? [];
  return window && `The ${name} window is at ${Math.round(window.percent)}%, and --reserve keeps ${reserve}% for you.`;
}

type Total = { usd: number; tokens: number };

/** `total` is what the job's session has spent in all. */
export function budgetReached(job: Job, total: Total): string | undefined {
  const reached = job.terms.budgets.find((budget) => leftOf(budget, job, total) <= 0);
  return reached && budgetMessage(reached);
}

/** The tightest cap in dollars, and what it still allows. */
export function dollarCap(job: Job, total: Total): { cap: Amount; left: number } | undefined {
  const [cap] = job.terms.budgets.filter(({ unit }) => unit === 'usd').sort((a, b) => a.value - b.value);
  return cap && { cap, left: leftOf(cap, job, total) };
}

export function budgetMessage(cap: Amount): string {
  return `Its budget of ${formatAmount(cap)} is spent.`;
}

function leftOf({ unit, value }: Amount, { run }: Job, total: Total): number {
  if (!run) return value;
  return value - (total[unit] - run.spentBefore[unit]) - (unit === 'usd' ? (run.unloggedUsd ?? 0) : 0);
}
