import { readText, writeAtomic } from '../system/files.ts';
import { sessionDir } from '../system/folders.ts';

// Some requests leave no usage in any transcript: web searches, /goal's checks, titles. Claude Code's running total
// has them, but only the status line is told it. So the status line keeps that count for the fuse.

export const REPORTED_FILE = 'budget-reported';

/** Dollars spent of the budget by Claude Code's own count; 0 where no status line runs. */
export function reportedSpend(sessionId: string): number {
  return read(sessionId)?.spent ?? 0;
}

/** Takes in Claude Code's `total` for the session. The count starts from what the meter shows, and never falls. */
export function noteReportedTotal(sessionId: string, total: number, metered: number): void {
  const last = read(sessionId);
  if (last?.total === total) return;
  const spent = last ? last.spent + Math.max(0, total - last.total) : metered;
  writeAtomic(pathOf(sessionId), `${spent} ${total}\n`, { durable: false });
}

function read(sessionId: string): { spent: number; total: number } | undefined {
  const [spent = Number.NaN, total = Number.NaN] = readText(pathOf(sessionId))?.split(' ').map(Number) ?? [];
  return Number.isFinite(spent + total) ? { spent, total } : undefined;
}

function pathOf(sessionId: string): string {
  return `${sessionDir(sessionId)}/${REPORTED_FILE}`;
}
