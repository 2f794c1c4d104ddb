import { type Amount, formatAmount } from '../../settings/values/amount.ts';
import { formatClock, formatSpan } from '../../system/clock.ts';
import type { Windows } from '../../usage/windows.ts';
import { deadlineOf, type Job } from '../job.ts';

// Each answers with the message for the user if its cap has been reached.

export function deadlineReached(job: Job, at: number): string | undefined {
  const deadline = deadlineOf(job);
  if (deadline === undefined || at < deadline) return undefined;
  const cap = job.terms.until ? `--until ${formatClock(deadline, deadline)}` : formatSpan(job.terms.maxRunTime);
  return job.queue && !job.run ? `The night's time cap (${cap}) left it no time.` : `Its time cap (${cap}) ended it.`;
}

export function reserveReached({ terms: { reserve, until = 0 } }: Job, windows: Windows): string | undefined {
  if (!reserve) return undefined;
  const named = [['5-hour', windows.fiveHour] as const, ['weekly', windows.sevenDay] as const];
  // A window that resets before the user is due back is not the one they will need.
  const [name, window] = named.find(([, it]) => it && it.percent >= 100 - reserve && it.resetsAt > until) ?? [];
  return window && `The ${name} window is at ${Math.round(window.percent)}%, and --reserve keeps ${reserve}% for you.`;
}

type Total = { usd: number; tokens: number };
/** What a cap still allows, and the message for when that is gone. */
type Budget = { unit: Amount['unit']; left: number; message: string };

/** `total` is what the job's session has spent in all. */
export function budgetReached(job: Job, total: Total): string | undefined {
  return budgetsOf(job, total).find(({ left }) => left <= 0)?.message;
}

/** The tightest cap in dollars. */
export function dollarCap(job: Job, total: Total): Budget | undefined {
  return budgetsOf(job, total)
    .filter(({ unit }) => unit === 'usd')
    .sort((a, b) => a.left - b.left)[0];
}

function budgetsOf({ terms, queue, run }: Job, total: Total): Budget[] {
  const budget = (whose: string, cap: Amount, others = 0): Budget => {
    const { unit, value } = cap;
    const own = run ? total[unit] - run.spentBefore[unit] + (unit === 'usd' ? (run.unloggedUsd ?? 0) : 0) : 0;
    return { unit, left: value - own - others, message: `${whose} budget of ${formatAmount(cap)} is spent.` };
  };
  const night = queue?.budget ? [budget("The night's", queue.budget, queue.spent?.[queue.budget.unit])] : [];
  return [...night, ...terms.budgets.map((cap) => budget('Its', cap))];
}
