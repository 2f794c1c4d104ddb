import type { Session } from '../claude/sessions/session.ts';
import { budgetStatus, readBudget } from './budget.ts';
import { isCounting, noteReportedTotal } from './reported.ts';

/** Takes in Claude Code's own total, as the module has just read it. True if that keeps the budget's count. */
export function countTotal(session: Session, total: { stint: string; usd: number } | undefined): boolean {
  if (!total || readBudget(session.id)?.cap.unit !== 'usd') return false;
  const settled = isCounting(session.id, total.stint) ? 0 : (budgetStatus(session)?.spent.value ?? 0);
  noteReportedTotal(session.id, total.stint, total.usd, settled, 'budget-counted');
  return true;
}
