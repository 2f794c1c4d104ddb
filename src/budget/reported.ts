import { rounded } from '../meter/prices.ts';
import { sessionFile } from '../state/paths.ts';
import { readText, writeAtomic } from '../system/files.ts';

// Some requests leave no usage in any transcript: web searches, /goal's checks, titles. Claude Code's running total
// has them, but only the status line and the module are told it. So each of them keeps a count for the fuse.

/** `totals` are the last of each Claude Code that has had the session open, as `pid:total`. */
type Count = { spent: number; totals: string[] };

/** The status line's total may be older than the module's, so they cannot share a count. */
type Keeper = 'budget-reported' | 'budget-counted';

const PROCESSES_KEPT = 8;

/** Dollars spent of the budget by Claude Code's own count; 0 where neither keeps one. */
export function reportedSpend(sessionId: string): number {
  return Math.max(read(sessionId, 'budget-reported').spent, read(sessionId, 'budget-counted').spent);
}

/** Whether the module has given a total of that stint since the budget was armed. */
export function isCounting(sessionId: string, stint: string): boolean {
  return read(sessionId, 'budget-counted').totals.some((entry) => entry.startsWith(`${stint}:`));
}

/**
 * Takes in one Claude Code's `total` for the session. The count never falls, and is at least `settled`: what the meter
 * shows, if that is too old to be missing from the total and so to be counted again with the next one.
 */
export function noteReportedTotal(
  sessionId: string,
  pid: string,
  total: number,
  settled: number,
  keeper: Keeper = 'budget-reported',
): void {
  const { spent, totals } = read(sessionId, keeper);
  if (totals.includes(`${pid}:${total}`)) return;
  const last = totals.find((entry) => entry.startsWith(`${pid}:`));
  const gained = Math.max(0, total - Number(last?.split(':')[1]) || 0);
  const now = rounded(Math.max(spent + gained, settled));
  const others = totals.filter((entry) => entry !== last).slice(1 - PROCESSES_KEPT);
  writeAtomic(sessionFile(sessionId, keeper), `${[now, ...others, `${pid}:${total}`].join(' ')}\n`, { durable: false });
}

function read(sessionId: string, keeper: Keeper): Count {
  const [spent, ...totals] = readText(sessionFile(sessionId, keeper))?.trimEnd().split(' ') ?? [];
  return Number.isFinite(Number(spent)) ? { spent: Number(spent), totals } : { spent: 0, totals: [] };
}
