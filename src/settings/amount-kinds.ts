import { type Amount, formatAmount, parseAmount } from './amount.ts';
import type { Kind } from './kinds.ts';
import { unreadable } from './typed.ts';

export const amount: Kind<Amount> = { name: 'amount', parse: parseAmount, format: formatAmount };

export const tokens: Kind<number> = {
  name: 'tokens',
  json: true,
  format: String,
  parse(text: string): number {
    const { unit, value } = parseAmount(text);
    if (unit === 'usd') throw unreadable(text, 'a number of tokens', 'Try 90000 or 90k.');
    return value;
  },
};
