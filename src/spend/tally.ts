import type { Counts } from '../claude/usage-rows.ts';

/** Counts by rate (see prices.ts). Stored in place of dollars, so that a corrected price applies to the past too. */
export type Tally = Record<string, Counts>;

export function addTo(tally: Tally, rate: string, counts: Counts): void {
  const sum = tally[rate];
  if (!sum) tally[rate] = [...counts];
  else for (let field = 0; field < sum.length; field++) sum[field] = (sum[field] ?? 0) + (counts[field] ?? 0);
}

export function tallySince(tally: Tally, earlier: Tally): Tally {
  const since: Tally = {};
  for (const [rate, counts] of Object.entries(tally)) since[rate] = excess(counts, earlier[rate] ?? []);
  return since;
}

/** By how much each count exceeds its earlier value. */
export function excess(counts: Counts, earlier: ArrayLike<number>): Counts {
  return counts.map((count, field) => Math.max(0, count - (earlier[field] ?? 0))) as Counts;
}
