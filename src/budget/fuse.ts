import { type HookInput, type HookReply, stop, tellAgent } from '../claude/hooks/payloads.ts';
import { type Session, sessionOf } from '../claude/sessions/session.ts';
import { currentReading } from '../meter/cache.ts';
import { type Prices, totalOf } from '../meter/prices.ts';
import { type RecentTotals, recentTotals } from '../meter/recent.ts';
import { surveySettings } from '../settings/load.ts';
import { formatAmount } from '../settings/values/amount.ts';
import { formatSpan } from '../system/clock.ts';
import { pause } from '../system/stdio.ts';
import { oneLine } from '../system/text.ts';
import {
  type Budget,
  type BudgetStatus,
  budgetInForce,
  claimBudgetWarning,
  describeBudget,
  fitsOwnTotal,
  type Halt,
  readBudget,
  readHalt,
  recordHalt,
  statusOf,
} from './budget.ts';
import { checksGoal, guessCheck } from './goal-checks.ts';
import { type Loop, noteStep } from './loops.ts';

/** `warning` is for the user, and `advice` for the agent. */
type FuseState = { halt: Halt } | { warning?: string; advice?: string } | undefined;
type Measure = { status: BudgetStatus; near: boolean };

const WARN_AT_PERCENT = 80;
/** Claude Code buffers its transcript, and has written the present step this many ms later. */
const TRANSCRIPT_LAG = 200;
/** Nearer to the cap than this, or than a few recent steps, a step that is not written yet could be the last. */
const NEAR = { usd: 2, tokens: 200_000, steps: 3 };

/**
 * For PostToolBatch, and for Stop, which is all that a goal's turns without tools pass through. A run gives its
 * job's terms, and is watched for loops with or without a budget. `counted` says that Claude Code's own total has just
 * been taken in.
 */
export function fuseAfterTools(input: HookInput, run?: { silenceTimeout: number }, counted = false): FuseState {
  const { session_id: id } = input;
  const { prices, sessionBudget, silenceTimeout } = surveySettings().settings;
  const budget = budgetInForce(id, sessionBudget);
  const halt = readHalt(id);
  if (halt) return { halt };

  const loop = budget || run ? noteStep(input, run?.silenceTimeout ?? silenceTimeout, Date.now()) : undefined;
  if (loop?.warned) return blow(id, loopHalt(input, loop));
  const state = budget && budgetAfterTools(input, budget, prices, counted);
  return loop ? { ...state, advice: loopAdvice(loop) } : state;
}

function budgetAfterTools(input: HookInput, budget: Budget, prices: Prices, counted: boolean): FuseState {
  const exact = counted && fitsOwnTotal(budget, prices);
  const status = settledStatus(sessionOf(input), budget, prices, exact, input.agent_id);
  if (exact || !checksGoal(input)) return judge(input, status);
  guessCheck(input);
  return checkBudget(input, budget, prices);
}

/** For the module, before a request: why it may not be sent. */
export function haltAtRequest(session: Session, counted: boolean): string | undefined {
  const budget = readBudget(session.id);
  const halt = readHalt(session.id);
  if (halt || !budget) return halt?.message;
  const { prices } = surveySettings().settings;
  const status = settledStatus(session, budget, prices, counted && fitsOwnTotal(budget, prices));
  return status.percent >= 100 ? haltAtCap(session.id, status) : undefined;
}

/** Near the cap it waits for the transcript, unless the count is `exact` without that. */
function settledStatus(session: Session, budget: Budget, prices: Prices, exact: boolean, agent?: string): BudgetStatus {
  const { status, near } = measure(session, budget, prices, agent);
  if (!near || exact) return status;
  pause(TRANSCRIPT_LAG);
  return measure(session, budget, prices, agent).status;
}

/** For when the transcript is known to be written. */
export function checkBudget(input: HookInput, budget: Budget, prices: Prices): FuseState {
  return judge(input, measure(sessionOf(input), budget, prices, input.agent_id).status);
}

export function replyTo(input: HookInput, state: FuseState): HookReply | undefined {
  if (!state) return undefined;
  if ('halt' in state) return stop(state.halt.message);
  const { warning, advice } = state;
  return { systemMessage: warning, ...(advice && tellAgent(input, advice)) };
}

/** A glance will do while the cap is far off. */
function measure(session: Session, budget: Budget, prices: Prices, agent?: string): Measure {
  const rough = measureOn(recentTotals(session.transcript, agent), session, budget, prices);
  const far = !rough.near && rough.status.percent < WARN_AT_PERCENT;
  return far ? rough : measureOn(currentReading(session.transcript), session, budget, prices);
}

function measureOn({ tally, latest }: RecentTotals, session: Session, budget: Budget, prices: Prices): Measure {
  const status = statusOf(session, budget, tally, prices);
  const { unit, value } = budget.cap;
  const steps = latest.map(([rate, counts]) => NEAR.steps * totalOf({ [rate]: counts }, prices)[unit]);
  return { status, near: status.percent < 100 && value - status.spent.value <= Math.max(NEAR[unit], ...steps) };
}

function judge({ session_id: id, agent_id }: HookInput, status: BudgetStatus): FuseState {
  if (status.percent >= 100) return blow(id, budgetHalt(status));
  // The message of a subagent's hook is not shown, so the warning is kept for its parent.
  if (status.percent < WARN_AT_PERCENT || agent_id || !claimBudgetWarning(id)) return undefined;
  return {
    warning: `overtime: budget ${describeBudget(status)}. Work halts at the cap; /budget-arm AMOUNT sets a new one.`,
  };
}

/** For a caller that has learnt elsewhere that the budget is spent. Returns the message. */
export function haltAtCap(sessionId: string, status: BudgetStatus): string {
  const spent = { ...status.spent, value: Math.max(status.spent.value, status.cap.value) };
  const halt = budgetHalt({ ...status, spent });
  recordHalt(sessionId, halt);
  return halt.message;
}

function blow(sessionId: string, halt: Halt): FuseState {
  recordHalt(sessionId, halt);
  return { halt };
}

export function budgetHalt({ spent, cap, unknownModels }: BudgetStatus): Halt {
  const guessed = unknownModels.length
    ? `, with ${oneLine(unknownModels.join(', '), 80)} at the dearest known price`
    : '';
  const message =
    `overtime halted this session: ${formatAmount(spent)} spent of a ${formatAmount(cap)} budget${guessed}.\n` +
    `To go on: /budget-reset for another ${formatAmount(cap)}, /budget-arm AMOUNT for a new cap, or /budget-disarm.`;
  return { cap: 'budget', message };
}

function loopAdvice(loop: Loop): string {
  return `overtime: you have made ${describeLoop(loop)}. One more round halts the session. Do something different, or say that you are blocked. To wait for something, run one background command that exits when it is ready, and end your turn.`;
}

function loopHalt({ agent_id, tool_calls }: HookInput, loop: Loop): Halt {
  const [call] = tool_calls ?? [];
  const last = oneLine(`${call?.tool_name} ${JSON.stringify(call?.tool_input)}`, 100);
  const message =
    `overtime halted this session: ${agent_id ? 'a subagent' : 'the agent'} made ${describeLoop(loop)}, last ${last}\n` +
    'To go on: /budget-reset, then say what to do differently.';
  return { cap: 'loop', message };
}

function describeLoop({ length, rounds, polledFor }: Loop): string {
  const what = length === 1 ? 'the same call with the same result' : `the same ${length} calls with the same results`;
  return `${what} ${polledFor === undefined ? `${rounds} times` : `for ${formatSpan(polledFor)}`}`;
}
