import { isNews } from '../jobs/choose.ts';
import { describeState } from '../jobs/outcome.ts';
import type { Entry, State } from '../jobs/store.ts';
import { markRead, unreadJobs } from '../jobs/unread.ts';
import { HOUR } from '../system/clock.ts';

/** A job's place in the morning. */
export type Group = 'needs-you' | 'ended' | 'to-come';

const NIGHT = 12 * HOUR;
const NEEDING: State[] = ['blocked', 'failed', 'halted', 'missed'];

/** The last night's jobs in every project, any whose end is still unread, and those to come; in order of time. */
export function entriesOfNight(all: Entry[]): Entry[] {
  const since = nightBegan(all);
  const unread = new Set(unreadJobs().map(({ id }) => id));
  const endOf = ({ verdict, state }: Entry): number =>
    verdict?.at ?? Number.MAX_SAFE_INTEGER - (state === 'running' ? 2 : state === 'queued' ? 0 : 1);
  return all
    .filter((entry) => isNews(entry) && (endOf(entry) >= since || unread.has(entry.id)))
    .sort((a, b) => endOf(a) - endOf(b));
}

/** Those of earlier nights stay unread, so that the same jobs are shown when the user next asks for the page. */
export function markNightRead(all: Entry[]): void {
  const since = nightBegan(all);
  for (const { id, verdict } of all) if (verdict && verdict.at >= since) markRead(id);
}

/** A job that another has taken up needs the user no longer. */
export function groupOf({ id, state, verdict }: Entry, all: Entry[]): Group {
  if (!verdict) return 'to-come';
  return NEEDING.includes(state) && !continuationOf(id, all) ? 'needs-you' : 'ended';
}

/** `1 needs you, 2 done, 1 done but unchecked, 3 queued`. */
export function tallyOf(entries: Entry[]): string {
  const counts = new Map<string, number>([['needs you', 0], ['done', 0], ['done but unchecked', 0]]);
  for (const entry of entries) {
    const state = entry.verdict && continuationOf(entry.id, entries) ? 'continued' : describeState(entry);
    const word = groupOf(entry, entries) === 'needs-you' ? 'needs you' : state.replace(',', ' but');
    counts.set(word, (counts.get(word) ?? 0) + 1);
  }
  return [...counts]
    .flatMap(([word, number]) => (number === 0 ? [] : `${number} ${number > 1 ? word.replace('needs', 'need') : word}`))
    .join(', ');
}

export function continuationOf(id: string, all: Entry[]): Entry | undefined {
  return all.findLast((entry) => entry.job?.continues === id && isNews(entry));
}

/** Twelve hours before the last job ended, or earlier if a job of those hours was set up earlier, as in a long queue. */
function nightBegan(all: Entry[]): number {
  const ended = all.filter(isNews).flatMap(({ job, verdict }) => (verdict ? [{ from: job?.createdAt, to: verdict.at }] : []));
  const evening = Math.max(0, ...ended.map(({ to }) => to)) - NIGHT;
  return Math.min(evening, ...ended.flatMap(({ from, to }) => (to >= evening && from ? from : [])));
}
