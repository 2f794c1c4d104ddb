/** Skips the test, visibly, on a machine that lacks something. In CI that is a failure. */
export function need(context, present, what) {
  if (present) return;
  if (process.env.CI) throw new Error(`This test needs ${what}, and CI may not skip it.`);
  context.skip(`needs ${what}`);
}
