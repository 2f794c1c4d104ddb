import { latestOf } from '../jobs/branch.ts';
import { isNews } from '../jobs/choose.ts';
import { asContender } from '../jobs/contenders.ts';
import { inTurn } from '../jobs/decide/turn.ts';
import { describeState } from '../jobs/outcome.ts';
import { whyStopped } from '../jobs/parking.ts';
import type { Entry, State } from '../jobs/store.ts';
import { markRead, unreadJobs } from '../jobs/unread.ts';
import { HOUR } from '../system/clock.ts';
import { Failure } from '../system/errors.ts';
import { isUndone } from '../undo/moves.ts';

/** A job's place in the morning. */
export type Group = 'needs-you' | 'not-started' | 'ended' | 'to-come';

const NIGHT = 12 * HOUR;
const NEEDING: State[] = ['blocked', 'failed', 'halted', 'missed'];

/** The last night's jobs in every project, any whose end is still unread, and those to come in their turn. */
export function entriesOfNight(all: Entry[], now: number): Entry[] {
  const since = nightBegan(all);
  const unread = new Set(unreadJobs().map(({ id }) => id));
  const live = all.flatMap(({ job, verdict }) => (job && !verdict ? asContender(job) : []));
  const turns = new Map(inTurn(live, now).map(({ id }, index) => [id, live.length - index]));
  const endOf = ({ id, verdict }: Entry): number => verdict?.at ?? Number.MAX_SAFE_INTEGER - (turns.get(id) ?? 0);
  return all
    .filter((entry) => isNews(entry) && (endOf(entry) >= since || unread.has(entry.id)))
    .sort((a, b) => endOf(a) - endOf(b));
}

/** Those of earlier nights stay unread, so that the same jobs are shown when the user next asks for the page. */
export function markNightRead(all: Entry[]): void {
  const since = nightBegan(all);
  for (const { id, verdict } of all) if (verdict && verdict.at >= since) markRead(id);
}

/** A job that another has taken up, or that has been undone, needs the user no longer. */
export function groupOf(entry: Entry): Group {
  if (!entry.verdict) return whyStopped(entry.id) ? 'not-started' : 'to-come';
  return NEEDING.includes(entry.state) && !continuationOf(entry) && !wasUndone(entry) ? 'needs-you' : 'ended';
}

/** `1 needs you, 2 done, 1 done but unchecked, 3 queued`. */
export function tallyOf(entries: Entry[]): string {
  const words = entries.map((entry) => {
    const group = groupOf(entry);
    if (group === 'needs-you' || group === 'not-started') return group.replace('-', ' ');
    if (continuationOf(entry)) return 'continued';
    return wasUndone(entry) ? 'undone' : describeState(entry).replace(',', ' but');
  });
  return [...new Set(['needs you', 'done', 'done but unchecked', ...words])]
    .flatMap((word) => {
      const { length } = words.filter((one) => one === word);
      return length === 0 ? [] : `${length} ${length > 1 ? word.replace('needs', 'need') : word}`;
    })
    .join(', ');
}

/** The id of the job that goes on from this one. */
export function continuationOf(entry: Entry): string | undefined {
  const { id } = entry.verdict ? latestOf(entry) : entry;
  return id === entry.id ? undefined : id;
}

/** What cannot be read is for the job's own report to say. */
function wasUndone({ id, verdict }: Entry): boolean {
  try {
    return verdict !== undefined && isUndone(id);
  } catch (error) {
    if (error instanceof Failure) return false;
    throw error;
  }
}

/** Twelve hours before the last job ended, or earlier if a job of those hours was set up earlier, as in a long queue. */
function nightBegan(all: Entry[]): number {
  const ended = all
    .filter(isNews)
    .flatMap(({ job, verdict }) => (verdict ? [{ from: job?.createdAt, to: verdict.at }] : []));
  const evening = Math.max(0, ...ended.map(({ to }) => to)) - NIGHT;
  return Math.min(evening, ...ended.flatMap(({ from, to }) => (to >= evening && from ? from : [])));
}
