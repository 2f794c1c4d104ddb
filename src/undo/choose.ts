import { allEntries, type Entry, findEntry } from '../jobs/store.ts';
import { Failure } from '../system/errors.ts';
import { isWithin } from '../system/paths.ts';

/** The job that was named, else the last to have run in the project around `cwd`. Never one of another project. */
export function entryToUndo(prefix: string | undefined, cwd: string): Entry {
  if (prefix !== undefined) return findEntry(prefix);
  const here = allEntries().filter(({ job }) => job && isWithin(cwd, job.tree.top));
  const innermost = Math.max(...here.map(({ job }) => job?.tree.top.length ?? 0));
  const startOf = ({ job }: Entry): number => job?.run?.startedAt ?? 0;
  const entry = here
    .filter(({ job }) => job?.tree.top.length === innermost)
    .sort((a, b) => startOf(a) - startOf(b))
    .at(-1);
  if (entry) return entry;
  throw new Failure('No job has run in this project. Name one: `overtime-ctl list --all` shows them.');
}
