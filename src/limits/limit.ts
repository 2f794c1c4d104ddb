import * as v from 'valibot';
import type { Windows } from '../usage/windows.ts';

export const Limit = v.object({
  kind: v.picklist(['session', 'weekly', 'model', 'spend', 'backoff', 'outage']),
  resetsAt: v.optional(v.number()),
});
export type Limit = v.InferOutput<typeof Limit>;

const NAMES: Record<Limit['kind'], string> = {
  session: '5-hour limit',
  weekly: 'weekly limit',
  model: 'model limit',
  spend: 'spend limit',
  backoff: 'rate limit',
  outage: 'API outage',
};

/** Whether a job should wait for it. Throttling passes by itself, and a spend limit with no reset needs a person. */
export function waitingHelps({ kind, resetsAt }: Limit): boolean {
  return kind !== 'backoff' && (kind !== 'spend' || resetsAt !== undefined);
}

/** Of the windows that are full, or `from` percent so, the one that resets last. */
export function fullWindow(
  { fiveHour, sevenDay }: Windows,
  from = 100,
): { kind: Limit['kind']; resetsAt: number } | undefined {
  const full = [['session', fiveHour] as const, ['weekly', sevenDay] as const].flatMap(([kind, window]) =>
    window && window.percent >= from ? { kind, resetsAt: window.resetsAt } : [],
  );
  return full.sort((a, b) => b.resetsAt - a.resetsAt)[0];
}

/** Credits are spent only while a window is full, so their cap stops nothing once that window has reset. */
export function behindSpendLimit(limit: Limit, windows: Windows): Limit {
  const window = limit.kind === 'spend' ? fullWindow(windows) : undefined;
  return window && window.resetsAt < (limit.resetsAt ?? Number.POSITIVE_INFINITY) ? window : limit;
}

/** `opus` for `claude-opus-5-6`. A per-model limit holds for the whole family. */
export function familyIn(text: string): string | undefined {
  return /\b(opus|sonnet|haiku|fable)\b/i.exec(text)?.[0].toLowerCase();
}

export function describeLimit(limit: Limit): string {
  return NAMES[limit.kind];
}
