import { existsSync } from 'node:fs';
import { relative } from 'node:path';
import { isHomeOrAbove, realPath } from '../git/git.ts';
import { type RawPath, raw } from '../git/paths.ts';
import { tempFolders } from '../guard/places.ts';
import type { Job } from '../jobs/job.ts';
import { fingerprint } from '../snapshots/fingerprint.ts';
import type { Project } from '../snapshots/project.ts';
import { isWithin } from '../system/paths.ts';
import type { Move } from './moves.ts';

// A folder added to the session has snapshots and moves of its own. It is taken as it was named, even where it is only
// part of a repository, since the run can write no further.

/** Those that are neither scratch space, nor part of the project or of another that has snapshots. */
export function addedFolders(job: Job, env: NodeJS.ProcessEnv): string[] {
  const scratch = tempFolders({ env });
  const all = [...new Set(job.setup.addedDirs.map(realPath))].filter(
    (top) => existsSync(top) && !scratch.includes(top),
  );
  const holders = [job.tree.top, ...all].filter((top) => !isHomeOrAbove(top, env));
  return all.filter((top) => top !== job.tree.top && !holders.some((other) => other !== top && isWithin(top, other)));
}

/** The key to the job's moves in `project`. Its own project has none. */
export function addedKey({ tree }: Job, { top }: Project): string | undefined {
  return top === tree.top ? undefined : top;
}

/** An added folder may lie around the project, whose files are in the project's own moves. */
export function withoutProject(job: Job, { top }: Project, move: Move): Move {
  if (top === job.tree.top || !isWithin(job.tree.top, top)) return move;
  const inner = raw(relative(top, job.tree.top));
  const isOutside = (path: RawPath): boolean => ![inner, `.git/modules/${inner}`].some((own) => isWithin(path, own));
  return {
    ...move,
    files: move.files.filter(({ path }) => isOutside(path)),
    unclaimed: move.unclaimed?.filter(isOutside),
  };
}

/** Changes when the project or an added folder does. Undefined where the project has none. */
export async function fingerprintOf(job: Job, env: NodeJS.ProcessEnv): Promise<string | undefined> {
  const added = addedFolders(job, env).filter((top) => !isHomeOrAbove(top, env));
  const [own, ...others] = await Promise.all([
    fingerprint(job.tree.top, env),
    ...added.map((top) => fingerprint(top, env).catch(() => undefined)),
  ]);
  return own && [own, ...others].join(' ');
}
