import { Failure } from '../system/errors.ts';
import { isWithin } from '../system/paths.ts';
import { allEntries, type Entry, findEntry } from './store.ts';

/** The job that was named; else the newest of this project, or of any, that was not called off before it ran. */
export function chosenEntry(prefix: string | undefined, cwd: string): Entry {
  if (prefix !== undefined) return findEntry(prefix);
  const all = allEntries();
  const here = all.filter(({ job }) => job && isWithin(cwd, job.tree.top));
  const candidates = here.length > 0 ? here : all;
  const entry = candidates.findLast(isNews) ?? candidates.at(-1);
  if (!entry) throw new Failure('There are no jobs yet. /overtime schedules one.');
  return entry;
}

/** False for a job that was cancelled or replaced before it did anything. */
export function isNews({ job, state }: Entry): boolean {
  return job?.run !== undefined || (state !== 'cancelled' && state !== 'superseded');
}
