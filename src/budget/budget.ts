import { existsSync, rmSync } from 'node:fs';
import * as v from 'valibot';
import type { Session } from '../claude/sessions/session.ts';
import { currentReading } from '../meter/cache.ts';
import { hasPrice, modelOf, type Prices, rounded, totalOf } from '../meter/prices.ts';
import { type Tally, tallySince } from '../meter/tally.ts';
import { surveySettings } from '../settings/load.ts';
import { Amount, formatAmount } from '../settings/values/amount.ts';
import { sessionFile } from '../state/paths.ts';
import { Failure } from '../system/errors.ts';
import { readText, writeAtomic, writeOnce } from '../system/files.ts';
import { parseIfValid } from '../system/json.ts';
import { baselineOf, Start, startOfSession } from './baseline.ts';
import { guessedChecks } from './goal-checks.ts';
import { forgetSteps } from './loops.ts';
import { reportedSpend } from './reported.ts';

const Budget = v.object({
  version: v.literal(1),
  cap: Amount,
  /** `setting` is sessionBudget or BURNSTOP_BUDGET. */
  armedBy: v.picklist(['user', 'goal', 'setting']),
  ...Start.entries,
});
export type Budget = v.InferOutput<typeof Budget>;

export type BudgetStatus = Pick<Budget, 'cap' | 'armedBy'> & {
  /** In the unit of the cap. */
  spent: Amount;
  /** Rounded down, so 100 means that the cap is reached. */
  percent: number;
  halted: boolean;
  unknownModels: string[];
};

export const Halt = v.object({ cap: v.picklist(['budget', 'loop']), message: v.string() });
export type Halt = v.InferOutput<typeof Halt>;

/** units/hook.sh tests for the first two. */
const FILES = {
  budget: 'budget.json',
  halted: 'halted',
  warned: 'budget-warned',
  disarmed: 'budget-disarmed',
  reported: 'budget-reported',
  counted: 'budget-counted',
  estimated: 'budget-estimated',
  inherited: 'budget-inherited.json',
} as const;
const COUNTS = ['reported', 'counted', 'estimated'] as const;

export function budgetStatus(session: Session): BudgetStatus | undefined {
  const budget = readBudget(session.id);
  return (
    budget && statusOf(session, budget, currentReading(session.transcript).tally, surveySettings().settings.prices)
  );
}

export function statusOf(session: Session, budget: Budget, tally: Tally, prices: Prices): BudgetStatus {
  const { cap, armedBy } = budget;
  const used = [tallySince(tally, baselineOf(session, budget)), guessedChecks(session.id)];
  const metered = rounded(used.reduce((sum, part) => sum + totalOf(part, prices)[cap.unit], 0));
  const value = fitsOwnTotal(budget, prices) ? Math.max(metered, reportedSpend(session.id)) : metered;
  const models = cap.unit === 'usd' ? [...new Set(Object.keys(tally).map(modelOf))] : [];
  return {
    cap,
    armedBy,
    spent: { unit: cap.unit, value },
    percent: Math.floor((value / cap.value) * 100 + 1e-9),
    halted: existsSync(fileOf(session.id, 'halted')),
    unknownModels: models.filter((model) => !hasPrice(model, prices)),
  };
}

/** Claude Code's own total is in dollars, and knows nothing of the user's own prices. */
export function fitsOwnTotal({ cap }: Budget, prices: Prices): boolean {
  return cap.unit === 'usd' && Object.keys(prices).length === 0;
}

/** `$1.20 of $5 spent (24%)`. */
export function describeBudget({ spent, cap, percent, halted }: BudgetStatus): string {
  return `${formatAmount(spent)} of ${formatAmount(cap)} spent (${percent}%)${halted ? ', halted' : ''}`;
}

export function readBudget(sessionId: string): Budget | undefined {
  const path = fileOf(sessionId, 'budget');
  if (!existsSync(path)) return undefined;
  const budget = parseIfValid(Budget, readText(path));
  if (budget) return budget;
  throw new Failure(`Cannot read the budget in ${path}. Set it again with /budget-arm, or run /budget-disarm.`);
}

/** Replaces any earlier budget, and lifts a halt. */
export function armBudget(sessionId: string, budget: Omit<Budget, 'version'>): Budget {
  const armed: Budget = { version: 1, ...budget };
  writeAtomic(fileOf(sessionId, 'budget'), JSON.stringify(armed));
  remove(sessionId, 'warned', 'disarmed', ...COUNTS);
  liftHalt(sessionId);
  return armed;
}

/** False if there was no budget. Leaves a mark, or BURNSTOP_BUDGET would arm it again at the next step. */
export function disarmBudget(sessionId: string): boolean {
  const armed = existsSync(fileOf(sessionId, 'budget'));
  writeAtomic(fileOf(sessionId, 'disarmed'), '');
  remove(sessionId, 'budget', 'warned', ...COUNTS);
  liftHalt(sessionId);
  return armed;
}

/** The session's budget, once a cap that the settings give every session has been applied. */
export function budgetInForce(sessionId: string, sessionCap: Amount | undefined): Budget | undefined {
  const budget = readBudget(sessionId);
  if (!sessionCap || (budget ? budget.armedBy !== 'setting' : existsSync(fileOf(sessionId, 'disarmed')))) return budget;
  if (budget?.cap.unit === sessionCap.unit && budget.cap.value === sessionCap.value) return budget;
  const start = budget ?? startOfSession(sessionId);
  return armBudget(sessionId, { ...start, cap: sessionCap, armedBy: 'setting' });
}

/** For a run that goes on in a copy of a session, which starts with the same spend. */
export function copyBudget(fromSessionId: string, toSessionId: string): void {
  for (const name of Object.keys(FILES) as (keyof typeof FILES)[]) {
    const text = readText(fileOf(fromSessionId, name));
    if (text !== undefined) writeAtomic(fileOf(toSessionId, name), text);
  }
}

/** True for one caller per arming. */
export function claimBudgetWarning(sessionId: string): boolean {
  const path = fileOf(sessionId, 'warned');
  return !existsSync(path) && writeOnce(path, '', { durable: false });
}

export function haltReason(sessionId: string): string | undefined {
  return readHalt(sessionId)?.message;
}

export function readHalt(sessionId: string): Halt | undefined {
  const path = fileOf(sessionId, 'halted');
  if (!existsSync(path)) return undefined;
  return (
    parseIfValid(Halt, readText(path)) ?? {
      cap: 'budget',
      message: 'overtime halted this session. /budget-reset goes on.',
    }
  );
}

export function recordHalt(sessionId: string, halt: Halt): void {
  writeAtomic(fileOf(sessionId, 'halted'), JSON.stringify({ version: 1, ...halt }));
}

export function liftHalt(sessionId: string): void {
  forgetSteps(sessionId);
  remove(sessionId, 'halted');
}

function remove(sessionId: string, ...names: (keyof typeof FILES)[]): void {
  for (const name of names) rmSync(fileOf(sessionId, name), { force: true });
}

function fileOf(sessionId: string, name: keyof typeof FILES): string {
  return sessionFile(sessionId, FILES[name]);
}
