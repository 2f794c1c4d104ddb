import type { Counts } from '../claude/usage-rows.ts';

/** Counts by rate (see prices.ts). Stored in place of dollars, so that a corrected price applies to the past too. */
export type Tally = Record<string, Counts>;

export const NOTHING: Counts = [0, 0, 0, 0, 0, 0];

export function addTo(tally: Tally, rate: string, counts: Counts): void {
  tally[rate] = sum(tally[rate] ?? NOTHING, counts);
}

export function tallySince(tally: Tally, earlier: Tally): Tally {
  const since: Tally = {};
  for (const [rate, counts] of Object.entries(tally)) since[rate] = excess(counts, earlier[rate] ?? NOTHING);
  return since;
}

/** Written out, as is `excess`: `map` yields arrays of a second internal kind, on which V8 drops its optimised code. */
export function sum(a: Counts, b: Counts): Counts {
  return [a[0] + b[0], a[1] + b[1], a[2] + b[2], a[3] + b[3], a[4] + b[4], a[5] + b[5]];
}

/** By how much each count of `a` exceeds that of `b`. */
export function excess(a: Counts, b: Counts): Counts {
  return [over(a[0], b[0]), over(a[1], b[1]), over(a[2], b[2]), over(a[3], b[3]), over(a[4], b[4]), over(a[5], b[5])];
}

function over(a: number, b: number): number {
  return a > b ? a - b : 0;
}
