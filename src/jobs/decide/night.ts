import { HOUR } from '../../system/clock.ts';
import type { Job } from '../job.ts';
import type { Task } from './turn.ts';

/** Tasks that are due further apart than this belong to different nights. */
const ONE_NIGHT = 12 * HOUR;

/** The night that a task due `at` joins, of those that its login's `queued` tasks make up. */
export function nightAround(at: number, queued: Task[]): string | undefined {
  const over = new Set(queued.filter(({ terms }) => terms.until && terms.until <= at).map(({ queue }) => queue.night));
  const near = ({ queue, dueAt }: Task): boolean => queue.at - ONE_NIGHT < at && at < dueAt + ONE_NIGHT;
  return queued.findLast((task) => !over.has(task.queue.night) && near(task))?.queue.night;
}

/** The task under the tightest `--until` and `--reserve` that any job of its night was given. */
export function underCapsOf(night: Job[], task: Task): Task {
  const theirs = night.flatMap(({ terms: { until = 0 } }) => (until > task.queue.at ? until : []));
  const until = Math.min(task.terms.until ?? Number.POSITIVE_INFINITY, ...theirs);
  const reserve = Math.max(...[task, ...night].map(({ terms }) => terms.reserve ?? 0));
  const terms = { ...task.terms, until: Number.isFinite(until) ? until : undefined, reserve: reserve || undefined };
  return { ...task, terms };
}
