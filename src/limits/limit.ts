import * as v from 'valibot';

export const Limit = v.object({
  kind: v.picklist(['session', 'weekly', 'model', 'spend', 'backoff']),
  resetsAt: v.optional(v.number()),
});
export type Limit = v.InferOutput<typeof Limit>;

const NAMES: Record<Limit['kind'], string> = {
  session: '5-hour limit',
  weekly: 'weekly limit',
  model: 'model limit',
  spend: 'spend limit',
  backoff: 'rate limit',
};

/** Whether a job should wait for it. Throttling passes by itself, and a spend limit with no reset needs a person. */
export function waitingHelps({ kind, resetsAt }: Limit): boolean {
  return kind !== 'backoff' && (kind !== 'spend' || resetsAt !== undefined);
}

export function describeLimit(limit: Limit): string {
  return NAMES[limit.kind];
}
