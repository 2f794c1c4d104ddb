import { MINUTE, SECOND } from '../system/clock.ts';
import { amount, tokens } from './amount-kinds.ts';
import { duration } from './kinds.ts';
import { prices } from './prices.ts';
import { keyIn, optional, setting, type ValuesOf } from './setting.ts';
import { surveyTable } from './survey.ts';

/** The rows of the table that are read at every step, apart so that a hook need not load the others. */
export const METERING = {
  sessionBudget: optional(amount, 'Cap for every session, counted from its start.', { variable: 'BURNSTOP_BUDGET' }),
  warnAt: optional(tokens, 'Tokens in five hours that stand for 95% when Claude Code gives no figure. Unset: 90,000.', {
    variable: 'CLAUDE_OVERTIME_WARN_AT',
  }),
  silenceTimeout: setting(
    duration(SECOND, 1),
    30 * MINUTE,
    'A run silent this long has hung, and polling this long is a loop. A plain number is seconds.',
  ),
  prices: setting(prices, {}, "Models' prices, in US dollars per million tokens."),
};

/** Never throws: a fault in a setting must not switch the fuse off. */
export function meteringSettings(): ValuesOf<typeof METERING> {
  return surveyTable(METERING, (name) => keyIn(METERING, name), process.env).settings;
}
