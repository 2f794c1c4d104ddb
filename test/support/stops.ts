import { inSeconds, unified } from './mock-api.ts';

/** The monthly spend banner, with this share of the five-hour window used. */
export const spendCap = (resetsAt, used = 1, reset = resetsAt) => ({
  kind: 'five_hour',
  resetsAt,
  headers: unified({
    'representative-claim': 'overage',
    'overage-disabled-reason': 'org_level_disabled_until',
    '5h-utilization': used,
    reset,
  }),
});

export const NEXT_MONTH = inSeconds(20 * 86_400);

/** With the buffer that `night` sets. */
export const dueAt = (resetsAt) => new Date(resetsAt * 1000 + 1000).toISOString();

export const models = (world) => world.runs().map(({ body }) => /opus|sonnet/.exec(body.model)[0]);
