import { parentsOf, type RawPath, shown } from '../git/paths.ts';
import { obstacles } from '../snapshots/apply.ts';
import { databaseOf, wholesIn } from '../snapshots/databases.ts';
import { type Difference, differences, sameItem } from '../snapshots/differences.ts';
import type { Project } from '../snapshots/project.ts';
import type { Snapshot } from '../snapshots/store.ts';
import { snapshotNamed } from './close.ts';
import { withFoldedLogs } from './folded.ts';
import type { FileMove, Move } from './moves.ts';
import { heldInNested } from './nested.ts';

type FilePlan = { files: FileMove[]; conflicts: RawPath[] };

/** Git rewrites these in a nested repository when nobody has done any work. */
const SCRIBBLE = /\/(index|(ORIG|FETCH)_HEAD|COMMIT_EDITMSG|gc\.\w+)$/;
/** Merely reading a database rewrites this one. */
const SHARED_MEMORY = /\.\w+-shm$/;
const OBJECT = /^(.*)\/objects\/./;

/** What takes the files of `moves` back from how they are `now`. A file that anybody else has changed is a conflict. */
export async function planFiles(project: Project, moves: Move[], now: Snapshot): Promise<FilePlan> {
  const planned = new Map<RawPath, FileMove>();
  const conflicts = new Set<RawPath>();
  const unsaved = new Set(now.skipped);
  const wholeOf = wholesIn(project.top);
  for (const recorded of moves.toReversed()) {
    if (recorded.files.length === 0) continue;
    const since = await differences(project, snapshotNamed(project, recorded.before), now, { gitSettings: true });
    const move = await withFoldedLogs(project, recorded, since, planned);
    const current = lookUpIn(since);
    const foreign = changedByOthers(move, since, planned);
    const databases = new Set(move.files.flatMap(({ path }) => (SHARED_MEMORY.test(path) ? [] : wholeOf(path))));
    for (const path of foreign) if (!SHARED_MEMORY.test(path) && databases.has(wholeOf(path))) conflicts.add(path);
    for (const path of await heldInNested(project, move, foreign)) conflicts.add(path);
    const same = snapshotNamed(project, move.before).migrated ? sameToGit : sameItem;
    for (const file of move.files) {
      const { path, inGitFolder } = file;
      const step = planned.get(path) ?? { ...file, from: current(file), to: current(file) };
      const foldersOnly = [step.to, file.from, file.to].every((item) => !item || item.kind === 'folder');
      if ([...parentsOf(path), path].some((part) => unsaved.has(shown(part)))) conflicts.add(path);
      else if (same(step.to, file.to) || SHARED_MEMORY.test(path)) step.to = file.from;
      // What `git clean -x` has swept away since is nobody's work either.
      else if (inGitFolder ? SCRIBBLE.test(path) : file.ignored && !step.to) step.to = file.from;
      else if (!same(step.to, file.from) && !foldersOnly && !(inGitFolder && OBJECT.test(path))) conflicts.add(path);
      planned.set(path, step);
    }
  }
  const steps = [...planned.values()].filter(({ from, to }) => !sameItem(from, to));
  const written = new Set(steps.flatMap(({ path }) => (SHARED_MEMORY.test(path) ? [] : databaseOf(path))));
  const files = withWholeRepositories(steps.filter(({ path }) => written.has(databaseOf(path))));
  for (const path of obstacles(project, files)) conflicts.add(path);
  return { files, conflicts: [...conflicts] };
}

/** The paths that `move` left alone, and that are not as it left them even with the later moves taken back. */
function changedByOthers(move: Move, since: Difference[], planned: Map<RawPath, FileMove>): RawPath[] {
  const then = new Map([...planned.values(), ...since].map(({ path, from }) => [path, from]));
  const now = new Map([...since, ...planned.values()].map(({ path, to }) => [path, to]));
  for (const { path } of move.files) then.delete(path);
  return [...then].filter(([path, item]) => !sameItem(item, now.get(path))).map(([path]) => path);
}

/** Of a committed file's permissions, a snapshot of release 0.1.1 knows only the executable bit. */
function sameToGit(a: FileMove['to'], b: FileMove['to']): boolean {
  const toGit = (item: FileMove['to']): FileMove['to'] => item && { ...item, permissions: item.permissions & 0o100 };
  return sameItem(toGit(a), toGit(b));
}

/** Looks up what lies at each of a move's paths in `now`. */
export async function itemsNow(
  project: Project,
  move: Move,
  now: Snapshot,
): Promise<(file: FileMove) => FileMove['to']> {
  return lookUpIn(await differences(project, snapshotNamed(project, move.before), now, { gitSettings: true }));
}

function lookUpIn(since: Difference[]): (file: FileMove) => FileMove['to'] {
  const changed = new Map(since.map(({ path, to }) => [path, to]));
  return ({ path, from }) => (changed.has(path) ? changed.get(path) : from);
}

/** The `.git` that holds `path`. For a submodule, that is the project's own. */
export function gitFolderOf(path: RawPath): RawPath | undefined {
  return /^(?:.*\/)?\.git(?=\/)/.exec(path)?.[0];
}

/**
 * In a nested repository that stays, objects stay too, since the user's later work may rest on them. Its index alone
 * is left, since a mere `git status` rewrites it.
 */
function withWholeRepositories(files: FileMove[]): FileMove[] {
  const removed = new Set(files.filter(({ to }) => !to).map(({ path }) => path));
  const isWork = ({ path }: FileMove): boolean => !SCRIBBLE.test(path);
  const worked = new Set(files.filter((file) => file.inGitFolder && isWork(file)).map(({ path }) => gitFolderOf(path)));
  return files.filter((file) => {
    const { path, from, to, inGitFolder } = file;
    if (!inGitFolder) return true;
    if (!isWork(file)) return !from || worked.has(gitFolderOf(path));
    const owner = OBJECT.exec(path)?.[1];
    return to !== undefined || owner === undefined || removed.has(`${owner}/HEAD`);
  });
}
