import type { BudgetStatus } from '../budget/budget.ts';
import { formatAmount, formatDollars } from '../settings/values/amount.ts';
import { formatClock } from '../system/clock.ts';
import { WARN_PERCENT } from '../usage/estimate.ts';
import type { Gauge } from '../usage/gauge.ts';

const BAR_WIDTH = 20;
const TIGHT_PERCENT = 80;

/** `OT: 72% [==============      ] · resets 03:30`, and then only what matters now. */
export function statusText(gauge: Gauge, job: string | undefined, now: number, colour: boolean): string {
  const { windows, estimate, spend, budget, halted } = gauge;
  const { fiveHour, sevenDay } = windows;
  const parts: string[] = [];
  const add = (text: string, percent = 0): void => {
    const code = percent >= WARN_PERCENT ? 31 : 33;
    parts.push(colour && percent >= TIGHT_PERCENT ? `\x1b[${code}m${text}\x1b[0m` : text);
  };

  const lead = fiveHour ?? sevenDay;
  if (lead) {
    add(`${fiveHour ? '' : 'week '}${bar(lead.percent)}`, lead.percent);
    add(`resets ${formatClock(lead.resetsAt, now)}`);
  }
  if (estimate) add(`~${bar(estimate)}`, estimate);
  // Claude Code cuts the end off a line that does not fit.
  if (halted) add('halted', 100);
  if (job) add(job);
  if (fiveHour && sevenDay && (sevenDay.percent > fiveHour.percent || sevenDay.percent >= WARN_PERCENT)) {
    const reset = sevenDay.percent >= TIGHT_PERCENT ? ` until ${formatClock(sevenDay.resetsAt, now)}` : '';
    add(`week ${Math.floor(sevenDay.percent)}%${reset}`, sevenDay.percent);
  }
  if (spend) add(`${spend.guessed ? '~' : ''}${formatDollars(spend.usd)} spent`);
  if (budget) add(budgetText(budget), budget.percent);
  if (!job && Math.max(fiveHour?.percent ?? 0, sevenDay?.percent ?? 0, estimate ?? 0) >= WARN_PERCENT)
    add('try /overtime');
  return `OT: ${parts.join(' · ') || 'no usage yet'}`;
}

/** Rounded down, so that 100% means the limit. */
function bar(percent: number): string {
  return `${Math.floor(percent)}% [${'='.repeat(Math.floor((percent * BAR_WIDTH) / 100)).padEnd(BAR_WIDTH)}]`;
}

function budgetText({ spent, cap }: BudgetStatus): string {
  return `budget ${formatAmount(spent).split(' ')[0]}/${formatAmount(cap)}`;
}
