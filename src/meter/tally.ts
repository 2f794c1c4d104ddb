import type { Counts } from './usage-rows.ts';

/** Counts by rate (see prices.ts). Stored in place of dollars, so that a corrected price applies to the past too. */
export type Tally = Record<string, Counts>;

export const FIELDS = 6;

export function addTo(tally: Tally, rate: string, counts: Counts): void {
  tally[rate] ??= [0, 0, 0, 0, 0, 0];
  const sums = tally[rate];
  for (let field = 0; field < FIELDS; field++) (sums[field] as number) += counts[field] as number;
}

export function tallySince(tally: Tally, earlier: Tally): Tally {
  const since: Tally = {};
  for (const rate in tally) since[rate] = excess(tally[rate] as Counts, earlier[rate] ?? [], 0);
  return since;
}

/** By how much each count exceeds its match, of those that begin at `start` in `others`. */
export function excess(counts: Counts, others: ArrayLike<number>, start: number): Counts {
  const over: Counts = [0, 0, 0, 0, 0, 0];
  for (let field = 0; field < FIELDS; field++) {
    const more = (counts[field] as number) - (others[start + field] ?? 0);
    if (more > 0) over[field] = more;
  }
  return over;
}
