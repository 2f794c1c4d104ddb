import { checkoutOf } from '../jobs/branch.ts';
import { allEntries, type Entry, findEntry } from '../jobs/store.ts';
import { Failure } from '../system/errors.ts';
import { isWithin } from '../system/paths.ts';

/** The job that was named, else the last to have run in the project around `cwd`. Never one of another project. */
export function entryToUndo(prefix: string | undefined, cwd: string): Entry {
  if (prefix !== undefined) return findEntry(prefix);
  // A task counts for its own work tree, and for the checkout that it was added in.
  const depthOf = ({ job }: Entry): number =>
    [job?.tree.top, job && checkoutOf(job)].find((top) => top && isWithin(cwd, top))?.length ?? -1;
  const here = allEntries().filter((entry) => depthOf(entry) >= 0);
  const innermost = Math.max(...here.map(depthOf));
  const startOf = ({ job }: Entry): number => job?.run?.startedAt ?? 0;
  const entry = here
    .filter((other) => depthOf(other) === innermost)
    .sort((a, b) => startOf(a) - startOf(b))
    .at(-1);
  if (entry) return entry;
  throw new Failure('No job has run in this project. Name one: `overtime-ctl list --all` shows them.');
}
