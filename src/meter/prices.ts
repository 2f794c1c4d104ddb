import type { Price } from '../settings/values/prices.ts';
import type { Tally } from './tally.ts';
import type { UsageRow } from './usage-rows.ts';

export type Prices = Record<string, Price>;

export type Totals = {
  /** The four kinds together. */
  tokens: number;
  usd: number;
  input: number;
  output: number;
  cacheRead: number;
  cacheWrite: number;
};

/** Dollars per million tokens, then the factors for fast mode and for a long prompt. */
type Listed = [input: number, output: number, cacheRead: number, fast?: number, long?: number];

/** As Claude Code 2.1.358 bills them. */
const LIST: Record<string, Listed> = {
  'claude-fable-5-2': [8, 40, 0.2, 2],
  'claude-fable-5-1': [10, 50, 0.25],
  'claude-fable-5': [10, 50, 1],
  'claude-opus-5-6': [4, 20, 0.2, 2],
  'claude-opus-5-5': [4, 20, 0.2, 2],
  'claude-opus-5': [5, 25, 0.5, 2],
  'claude-opus-4-8': [5, 25, 0.5, 2],
  'claude-opus-4-7': [5, 25, 0.5, 6],
  'claude-opus-4-6': [5, 25, 0.5, 6],
  'claude-opus-4-5': [5, 25, 0.5],
  'claude-opus-4-1': [15, 75, 1.5],
  'claude-opus-4': [15, 75, 1.5],
  'claude-sonnet-5-6': [2, 10, 0.1],
  'claude-sonnet-5-5': [2, 10, 0.1],
  'claude-sonnet-5': [2, 10, 0.2],
  'claude-sonnet-4-6': [3, 15, 0.3],
  'claude-sonnet-4-5': [3, 15, 0.3],
  'claude-sonnet-4': [3, 15, 0.3],
  'claude-haiku-5-5': [0.1, 0.5, 0.01, 1, 5],
  'claude-haiku-4-5': [1, 5, 0.1],
  'claude-3-5-haiku': [0.8, 4, 0.08],
};
/** Of the current models. Claude Code no longer sends requests to the two retired ones that cost more. */
const DEAREST: Listed = [10, 50, 1, 2];
const LONG_PROMPT = 100_000;
const US_ONLY_FACTOR = 1.1;
/** Bedrock's regional endpoints, such as `eu.anthropic.claude-…`, cost as much more from the 4.5 models on. */
const REGIONAL = /(^|\/)(?!global\.)[a-z-]+\.anthropic\.claude-(?!3|\w+-4-(1-)?20)/;
const USD_PER_SEARCH = 0.01;

/** Names all that decides a call's price, besides its counts: `fast,us claude-opus-5-6`. */
export function rateOf(model: string, { counts, fast, usOnly }: NonNullable<UsageRow['used']>): string {
  const long = counts[0] + counts[2] + counts[3] > LONG_PROMPT;
  return `${fast ? 'fast,' : ''}${long ? 'long,' : ''}${usOnly ? 'us' : ''} ${model}`;
}

export function modelOf(rate: string): string {
  return rate.slice(rate.indexOf(' ') + 1);
}

/** If not, the model is priced like the dearest one that is known. */
export function hasPrice(model: string, prices: Prices): boolean {
  return Boolean(lookUp(prices, model) ?? lookUp(LIST, model));
}

export function totalOf(tally: Tally, prices: Prices): Totals {
  const total = { tokens: 0, usd: 0, input: 0, output: 0, cacheRead: 0, cacheWrite: 0 };
  for (const [rate, [input, output, cacheRead, cacheWrite, hour, searches]] of Object.entries(tally)) {
    const { price, factor } = priceAt(rate, prices);
    const writes = (cacheWrite - hour) * price.cacheWrite5m + hour * price.cacheWrite1h;
    const millionths = input * price.input + output * price.output + cacheRead * price.cacheRead + writes;
    total.usd += (millionths * factor) / 1e6 + searches * USD_PER_SEARCH;
    total.tokens += input + output + cacheRead + cacheWrite;
    total.input += input;
    total.output += output;
    total.cacheRead += cacheRead;
    total.cacheWrite += cacheWrite;
  }
  return { ...total, usd: rounded(total.usd) };
}

/** Without rounding, spend that is exactly at a cap can fall short of it. */
export function rounded(spend: number): number {
  return Math.round(spend * 1e9) / 1e9;
}

function priceAt(rate: string, prices: Prices): { price: Price; factor: number } {
  const model = modelOf(rate);
  const [input, output, cacheRead, fast = 1, long = 1] = lookUp(LIST, model) ?? DEAREST;
  const flags = rate.slice(0, rate.indexOf(' '));
  const when = (flag: string, factor: number): number => (flags.includes(flag) ? factor : 1);
  const regional = REGIONAL.test(model) && !lookUp(prices, model);
  return {
    price: lookUp(prices, model) ?? { input, output, cacheRead, cacheWrite5m: input * 1.25, cacheWrite1h: input * 2 },
    factor: when('fast', fast) * when('long', long) * (regional ? US_ONLY_FACTOR : when('us', US_ONLY_FACTOR)),
  };
}

/** Also finds a model under its dated name, or as a cloud spells it: `us.anthropic.claude-opus-4-5-20251101-v1:0`. */
function lookUp<T>(table: Record<string, T>, model: string): T | undefined {
  if (Object.hasOwn(table, model)) return table[model];
  if (Object.hasOwn(LIST, model)) return undefined;
  const plain = model.slice(Math.max(0, model.indexOf('claude-'))).replace(/[-@]20\d{6}|-v\d(:\d)?|\[1m\]/g, '');
  return Object.hasOwn(table, plain) ? table[plain] : undefined;
}
