import type { FileChange } from '../git/history.ts';
import type { Refuser } from '../jobs/events.ts';
import { momentOf } from '../jobs/summary.ts';
import { capitalized, someOf } from '../system/text.ts';
import type { Report } from './report.ts';
import type { Span } from './timeline.ts';

// What the terminal and the page both say.

export const REFUSERS: Record<Refuser, string> = {
  guard: 'the guard',
  rule: "Claude Code's permissions",
  approval: "Claude Code's permissions",
  'auto-mode': "auto mode's check",
  confinement: 'the confinement',
  'no-check': "auto mode's check",
};

/** Said before all else, since the next push would publish it. */
export function leakWarning({ work }: Report): string | undefined {
  if (!work?.leaks.length) return undefined;
  const named = work.leaks.map(({ sha, path }) => `${path} in ${sha.slice(0, 7)}`);
  return `A secret may have been committed: ${someOf(named, 3)}. Remove it from history before you push.`;
}

export function stateOf({ state, verified }: Report): string {
  return state === 'done' && !verified ? 'Done, unchecked' : capitalized(state);
}

export function whyOf({ state, reason, outcome }: Report): string {
  if (outcome !== undefined) return outcome;
  if (state === 'running') return 'The agent is at work. These are the figures so far.';
  return reason ? `${state === 'waiting' ? 'Waiting' : 'Standing by'}: ${reason}.` : '';
}

export function whenOf(report: Report): string {
  const { endedAt, dueAt, state, asOf } = report;
  return endedAt || (dueAt && state === 'waiting') ? `${endedAt ? 'ended' : 'due'} ${momentOf(report, asOf)}` : '';
}

export function timeIn(spans: Span[], ...kinds: Span['kind'][]): number {
  return spans.reduce((sum, { kind, from, to }) => sum + (kinds.includes(kind) ? to - from : 0), 0);
}

export function linesOf(files: FileChange[]): { added: number; removed: number } {
  const sum = (key: 'added' | 'removed'): number => files.reduce((total, file) => total + (file[key] ?? 0), 0);
  return { added: sum('added'), removed: sum('removed') };
}

/** The most changed first. */
export function bySize(files: FileChange[]): FileChange[] {
  const size = ({ added = 0, removed = 0 }: FileChange): number => added + removed;
  return files.toSorted((a, b) => size(b) - size(a));
}

/** The dearest first. */
export function modelsOf({ spend }: Report): { model: string; usd: number; tokens: number }[] {
  return Object.entries(spend?.byModel ?? {})
    .map(([name, { usd, tokens }]) => {
      return { model: spend?.unknownModels.includes(name) ? `${name} (price guessed)` : name, usd, tokens };
    })
    .sort((a, b) => b.usd - a.usd);
}

export function priceNote({ billing, caps }: Report): string {
  if (billing !== 'subscription') return 'Worked out from list prices.';
  return caps?.allowCredits
    ? 'List-price equivalent; only use past your plan costs credits.'
    : 'List-price equivalent, not a bill: it ran on your subscription.';
}
