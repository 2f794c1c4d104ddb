import { Misuse } from '../../system/errors.ts';
import { isObject } from '../../system/json.ts';
import type { Kind } from './kinds.ts';
import { nearest } from './nearest.ts';
import { jsonValue, quoted, unreadable } from './typed.ts';

const FIELDS = ['input', 'output', 'cacheRead', 'cacheWrite5m', 'cacheWrite1h'] as const;
const ADVICE = 'Write them as {"my-model": {"input": 3, "output": 15}}.';

/** US dollars per million tokens. */
export type Price = Record<(typeof FIELDS)[number], number>;

export const prices: Kind<Record<string, Price>> = {
  name: 'JSON',
  json: true,
  format: (value) => JSON.stringify(value),
  parse(text: string): Record<string, Price> {
    const models = jsonValue(text, 'prices', ADVICE);
    if (!isObject(models)) throw unreadable(text, 'prices', ADVICE);
    return Object.fromEntries(Object.entries(models).map(([model, given]) => [model, priceOf(model, given)]));
  },
};

function priceOf(model: string, given: unknown): Price {
  for (const [field, value] of Object.entries(isObject(given) ? given : {})) {
    const known = nearest(field, FIELDS);
    if (known !== field) throw new Misuse(`${quoted(model)} has no price ${quoted(field)}. Did you mean ${known}?`);
    if (typeof value !== 'number' || value < 0) {
      throw new Misuse(`The ${field} price of ${quoted(model)} must be a number of dollars, zero or more. ${ADVICE}`);
    }
  }
  const price: Partial<Price> = isObject(given) ? given : {};
  const { input, output } = price;
  if (input === undefined || output === undefined) {
    throw new Misuse(`${quoted(model)} needs an input and an output price. ${ADVICE}`);
  }
  return { input, output, cacheRead: input / 10, cacheWrite5m: input * 1.25, cacheWrite1h: input * 2, ...price };
}
