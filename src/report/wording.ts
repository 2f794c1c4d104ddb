import type { FileChange } from '../git/history.ts';
import type { Refuser } from '../jobs/events.ts';
import { momentOf } from '../jobs/summary.ts';
import { fit } from '../system/columns.ts';
import { fromHome } from '../system/paths.ts';
import { capitalized, count } from '../system/text.ts';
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

export function stateOf({ state, verified, continuedBy, work }: Report): string {
  if (work?.undone) return 'Undone';
  if (continuedBy && state !== 'done') return 'Continued';
  return state === 'done' && !verified ? 'Done, unchecked' : capitalized(state);
}

export function whyOf({ state, reason, outcome, continuedBy }: Report): string {
  if (outcome !== undefined) return continuedBy ? `${outcome} Job ${continuedBy} goes on from there.` : outcome;
  if (state === 'running') return 'The agent is at work. These are the figures so far.';
  if (state === 'queued' && reason) return `${capitalized(reason.replace(/\.$/, ''))}.`;
  return reason ? `${state === 'watching' ? 'Standing by' : capitalized(state)}: ${reason.replace(/\.$/, '')}.` : '';
}

/** `~/app on main`. */
export function placeOf({ checkout, project, branch }: Report): string {
  const folder = checkout ?? project;
  return [folder && fit(fromHome(folder), 34), branch && `on ${fit(branch, 44)}`].filter(Boolean).join(' ');
}

/** `3 commits, 5 files (+120 -4), 1 file uncommitted`. */
export function changesOf({ work }: Report): string {
  if (!work) return '';
  const { added, removed } = linesOf(work.files);
  const left = work.outsideCommits.length;
  const parts = [
    work.count > 0 && `${count(work.count, 'commit')}, ${count(work.files.length, 'file')} (+${added} -${removed})`,
    left > 0 && `${count(left, 'file')} ${work.git ? 'uncommitted' : 'changed'}`,
    work.undone && 'undone',
    work.mergedInto && `${work.undone ? 'but still in' : 'merged into'} ${work.mergedInto}`,
  ];
  return parts.filter(Boolean).join(', ') || (work.git ? 'No commits' : 'No changes');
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
