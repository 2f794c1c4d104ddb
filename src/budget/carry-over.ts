import { rmSync } from 'node:fs';
import * as v from 'valibot';
import { claudePid } from '../claude/command-line/own-process.ts';
import { sessionOfProcess } from '../claude/sessions/registry.ts';
import type { Session } from '../claude/sessions/session.ts';
import { hasRunningSubagent } from '../claude/transcript/subagents.ts';
import { Amount, formatAmount } from '../settings/values/amount.ts';
import { processNotes, sessionFile } from '../state/paths.ts';
import { MINUTE } from '../system/clock.ts';
import { readText, writeAtomic } from '../system/files.ts';
import { parseIfValid } from '../system/json.ts';
import { startingNow } from './baseline.ts';
import { armBudget, budgetStatus, Halt, readBudget, readHalt, recordHalt } from './budget.ts';
import { budgetHalt } from './fuse.ts';

// Background subagents outlive /clear and /resume, and go on spending under the id of the next session.

const Left = v.object({
  version: v.literal(1),
  at: v.number(),
  cap: Amount,
  halt: v.optional(Halt),
});

/** As a session ends: leaves the rest of its budget to the next one of this Claude Code, if subagents still run. */
export function leaveBudget(session: Session, now: number): void {
  if (!readBudget(session.id)) return;
  const startedAt = sessionOfProcess(Number(claudePid()))?.startedAt ?? now;
  const status = hasRunningSubagent(session.transcript, startedAt) && budgetStatus(session);
  if (!status) return;
  const rest = status.cap.value - status.spent.value;
  const cap = rest > 0 ? { ...status.cap, value: rest } : status.cap;
  const halt = status.percent >= 100 ? budgetHalt(status) : readHalt(session.id);
  writeAtomic(pathOf(), JSON.stringify({ version: 1, at: now, cap, halt }), { durable: false });
}

/** As a session starts: takes that budget up, and returns what to tell the user. */
export function takeUpBudget({ id, transcript }: Session, now: number): string | undefined {
  const left = parseIfValid(Left, readText(pathOf()));
  if (!left) return undefined;
  rmSync(pathOf(), { force: true });
  if (now - left.at > MINUTE) return undefined;
  const running = 'overtime: a subagent of the last session is still running';
  const own = readBudget(id);
  if (own) return `${running}, and now counts against this session's budget of ${formatAmount(own.cap)}.`;
  armBudget(id, { cap: left.cap, armedBy: 'user', ...startingNow(transcript) });
  if (left.halt) recordHalt(id, left.halt);
  const what = left.halt ? 'its halt' : `the ${formatAmount(left.cap)} left of its budget`;
  return `${running}, so ${what} holds here too. /budget-disarm removes it.`;
}

function pathOf(): string {
  return sessionFile(processNotes(claudePid()), 'budget-left.json');
}
