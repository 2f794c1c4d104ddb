import { type BudgetStatus, haltReason, readBudget, statusOf } from '../budget/budget.ts';
import { noteReportedTotal } from '../budget/reported.ts';
import { claudePid } from '../claude/command-line/own-process.ts';
import { hasPrice, modelOf, type Prices, totalOf } from '../meter/prices.ts';
import { emptyReading, SLOT } from '../meter/reading.ts';
import { type RecentTotals, recentTotals } from '../meter/recent.ts';
import { surveySettings } from '../settings/load.ts';
import { SECOND } from '../system/clock.ts';
import { estimatePercent } from './estimate.ts';
import type { StatusInput } from './status-input.ts';
import { recordWindows, type Windows } from './windows.ts';

/** Where a session stands, for its status line. */
export type Gauge = {
  windows: Windows;
  /** Percent of the 5-hour window, only where the server gives no figure. */
  estimate?: number;
  /** Only where tokens are paid for. */
  spend?: { usd: number; guessed: boolean };
  budget?: BudgetStatus;
  halted: boolean;
};

/** The most by which Claude Code's figures are older than the transcript. */
const PAYLOAD_LAG = 5 * SECOND;

/** Opens the transcript only if the server's figures leave something to ask of it. */
export function readGauge(input: StatusInput, now: number): Gauge {
  const { sessionId, transcript, paysPerToken } = input;
  const windows = paysPerToken ? {} : recordWindows(input.windows, now, sessionId);
  if (!sessionId) return { windows, halted: false };
  const gauge: Gauge = { windows, halted: haltReason(sessionId) !== undefined };
  const budget = readBudget(sessionId);
  const figures = windows.fiveHour ?? windows.sevenDay ?? input.windows.fiveHour ?? input.windows.sevenDay;
  if (figures && !budget) return gauge;

  const { prices, warnAt } = surveySettings().settings;
  const reading = transcript ? recentTotals(transcript) : emptyReading();
  if (budget) gauge.budget = statusOf({ id: sessionId, transcript: transcript ?? '' }, budget, reading.tally, prices);
  if (gauge.budget?.cap.unit === 'usd' && input.cost !== undefined) {
    const busy = [now, now - PAYLOAD_LAG].some((at) => reading.slots[Math.floor(at / SLOT)]);
    noteReportedTotal(sessionId, claudePid(), input.cost, busy ? 0 : gauge.budget.spent.value);
  }
  if (paysPerToken) gauge.spend = spendOf(reading, prices);
  // Until a reply has come, the server may yet give a figure.
  if (!figures && (paysPerToken ? warnAt : !input.awaitsFirstReply)) {
    gauge.estimate = estimatePercent(sessionId, reading.slots, warnAt, now) || undefined;
  }
  return gauge;
}

function spendOf({ tally }: RecentTotals, prices: Prices): Gauge['spend'] {
  const guessed = Object.keys(tally).some((rate) => !hasPrice(modelOf(rate), prices));
  return { usd: totalOf(tally, prices).usd, guessed };
}
