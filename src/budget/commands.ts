import type { Session } from '../claude/sessions/session.ts';
import { currentReading } from '../meter/cache.ts';
import { totalOf } from '../meter/prices.ts';
import { loadSettings, surveySettings } from '../settings/load.ts';
import { type Amount, formatAmount, formatDollars, formatTokens, parseAmount } from '../settings/values/amount.ts';
import { nearest } from '../settings/values/nearest.ts';
import { quoted, unreadable } from '../settings/values/typed.ts';
import { Misuse } from '../system/errors.ts';
import { startingNow } from './baseline.ts';
import {
  armBudget,
  budgetInForce,
  budgetStatus,
  describeBudget,
  disarmBudget,
  haltReason,
  liftHalt,
  readBudget,
} from './budget.ts';

export const ACTIONS = ['arm', 'status', 'reset', 'disarm', 'default'] as const;
type Action = (typeof ACTIONS)[number];

/** How the user would type an action where they are: `/budget-arm`, or `overtime-ctl budget arm`. */
type Spelling = (action: Action) => string;

/** The reply to `/budget` or one of its five siblings. */
export async function budgetCommand(name: string, args: string, session: Session): Promise<string> {
  const { action, amount } = parseRequest(`${name.replace(/^budget-?/, '')} ${args}`);
  // Only Claude Code's own environment tells whether BURNSTOP_BUDGET applies to the session.
  if (action === 'status' || action === 'reset') budgetInForce(session.id, surveySettings().settings.sessionBudget);
  return perform(
    action,
    amount,
    () => session,
    (next) => `/budget-${next}`,
  );
}

/** `arm $5`, `reset`; an amount alone arms, and nothing asks for the status. */
export function parseRequest(typed: string): { action: Action; amount: string } {
  const [first = '', ...rest] = typed.trim().split(/\s+/);
  const action = first.toLowerCase() === 'off' ? 'disarm' : ACTIONS.find((name) => name === first.toLowerCase());
  if (!action && /^(?!usd)[a-z]+$/i.test(first)) {
    throw unreadable(
      first,
      'an action or an amount',
      `Did you mean ${nearest(first, ACTIONS)}? The actions are ${ACTIONS.join(', ')}.`,
    );
  }
  if (!action) return { action: first ? 'arm' : 'status', amount: typed.trim() };
  const amount = rest.join(' ');
  if (amount && action !== 'arm' && action !== 'default') {
    throw new Misuse(
      `"${action}" takes nothing after it, so ${quoted(amount)} changed nothing. To set a cap, use "arm".`,
    );
  }
  return { action, amount };
}

export async function perform(
  action: Action,
  amount: string,
  session: () => Session,
  spell: Spelling,
): Promise<string> {
  switch (action) {
    case 'arm':
      if (!amount) throw new Misuse(`Give an amount: ${spell('arm')} 5usd for dollars, or 200k for tokens.`);
      return arm(parseAmount(amount), session(), spell);
    case 'status':
      return report(session(), spell);
    case 'reset':
      return reset(session(), spell);
    case 'disarm':
      return disarm(session(), spell);
    case 'default':
      return setDefault(amount, spell);
  }
}

function arm(cap: Amount, { id, transcript }: Session, spell: Spelling): string {
  const lifted = liftedNote(id);
  armBudget(id, { cap, armedBy: 'user', ...startingNow(transcript) });
  return `Budget armed: ${formatAmount(cap)} from now.${slipNote(cap)}${lifted} ${spell('disarm')} removes it.`;
}

function report(session: Session, spell: Spelling): string {
  const status = budgetStatus(session);
  const halt = haltReason(session.id);
  const lines = status ? [`Budget: ${describeBudget(status)}.`] : unarmed(session, spell);
  if (status?.armedBy === 'goal') lines.push('It was armed by /goal.');
  if (status?.armedBy === 'setting')
    lines.push(`It was armed by BURNSTOP_BUDGET or the sessionBudget setting, and stays until ${spell('disarm')}.`);
  if (status?.unknownModels.length) {
    lines.push(`No price is known for ${status.unknownModels.join(', ')}, so the dearest is used.`);
  }
  return [lines.join(' '), halt].filter(Boolean).join('\n');
}

function unarmed({ transcript }: Session, spell: Spelling): string[] {
  const { prices, defaultBudget } = surveySettings().settings;
  const { usd, tokens } = totalOf(currentReading(transcript).tally, prices);
  const used = `${formatDollars(usd)} (${formatTokens(tokens)})`;
  return [
    `No budget is armed. This session has spent ${used}.`,
    `${spell('arm')} AMOUNT sets one, and /goal arms ${formatAmount(defaultBudget)}.`,
  ];
}

function reset({ id, transcript }: Session, spell: Spelling): string {
  const budget = readBudget(id);
  const lifted = liftedNote(id);
  if (!budget) {
    liftHalt(id);
    return `No budget is armed.${lifted || ` ${spell('arm')} AMOUNT sets one.`}`;
  }
  armBudget(id, { ...budget, ...startingNow(transcript) });
  return `Budget reset: ${formatAmount(budget.cap)} from now.${lifted}`;
}

function disarm({ id }: Session, spell: Spelling): string {
  const lifted = liftedNote(id);
  return `${disarmBudget(id) ? 'Budget disarmed.' : 'No budget is armed.'}${lifted} ${spell('arm')} AMOUNT sets one.`;
}

async function setDefault(amount: string, spell: Spelling): Promise<string> {
  if (!amount) {
    return `/goal arms ${formatAmount(loadSettings().defaultBudget)} when no budget is set. ${spell('default')} AMOUNT changes that.`;
  }
  const cap = parseAmount(amount);
  const before = formatAmount(surveySettings().settings.defaultBudget);
  await (await import('../settings/save.ts')).saveSetting('defaultBudget', amount);
  return `/goal now arms ${formatAmount(cap)} when no budget is set (it was ${before}).${slipNote(cap)}`;
}

function liftedNote(sessionId: string): string {
  return haltReason(sessionId) ? ' The halt is lifted; send a prompt to go on.' : '';
}

/** Less than any one request uses, so dollars were probably meant. */
function slipNote({ unit, value }: Amount): string {
  return unit === 'tokens' && value < 1000 ? ` For dollars, write ${value}usd.` : '';
}
