import { sessionFile } from '../state/paths.ts';
import { readText, writeAtomic } from '../system/files.ts';

// Some requests leave no usage in any transcript: web searches, /goal's checks, titles. Claude Code's running total
// has them, but only the status line is told it. So the status line keeps that count for the fuse.

/** `totals` are the last of each Claude Code that has had the session open, as `pid:total`. */
type Count = { spent: number; totals: string[] };

const PROCESSES_KEPT = 8;

/** Dollars spent of the budget by Claude Code's own count; 0 where no status line runs. */
export function reportedSpend(sessionId: string): number {
  return read(sessionId).spent;
}

/**
 * Takes in one Claude Code's `total` for the session. The count never falls, and is at least `settled`: what the meter
 * shows, if that is too old to be missing from the total and so to be counted again with the next one.
 */
export function noteReportedTotal(sessionId: string, pid: string, total: number, settled: number): void {
  const { spent, totals } = read(sessionId);
  if (totals.includes(`${pid}:${total}`)) return;
  const last = totals.find((entry) => entry.startsWith(`${pid}:`));
  const gained = Math.max(0, total - Number(last?.split(':')[1]) || 0);
  const now = Math.max(spent + gained, settled);
  const others = totals.filter((entry) => entry !== last).slice(1 - PROCESSES_KEPT);
  writeAtomic(pathOf(sessionId), `${[now, ...others, `${pid}:${total}`].join(' ')}\n`, { durable: false });
}

function read(sessionId: string): Count {
  const [spent, ...totals] = readText(pathOf(sessionId))?.trimEnd().split(' ') ?? [];
  return Number.isFinite(Number(spent)) ? { spent: Number(spent), totals } : { spent: 0, totals: [] };
}

function pathOf(sessionId: string): string {
  return sessionFile(sessionId, 'budget-reported');
}
