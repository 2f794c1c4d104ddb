import type { Repository } from '../git/git.ts';
import { operationInProgress } from '../git/operation.ts';
import { lookAt, parentsOf, type RawPath, raw, shown } from '../git/paths.ts';
import type { Status } from '../git/status.ts';
import { Failure, messageOf } from '../system/errors.ts';
import { applyChanges, refuseObstacles } from './apply.ts';
import { refuseOpenDatabases } from './databases.ts';
import { type Difference, differences } from './differences.ts';
import { recoverGitFolder } from './git-folder.ts';
import type { Project } from './project.ts';
import { stage, stagedIn, stagedOf } from './staged.ts';
import { type Snapshot, withStore } from './store.ts';
import { refreshed, save } from './take.ts';

export type Restored = {
  /** The snapshot of how things stood just before. */
  undo: Snapshot;
  written: string[];
  removed: string[];
  /** Whether the project's own git folder had to be brought back. */
  gitFolder: boolean;
  /** What was staged only makes sense on the same HEAD, and outside a merge. */
  index: 'restored' | 'unchanged' | 'head moved' | 'mid-operation';
};

/** Makes the files what they were in `target`, after a snapshot of everything that this replaces. HEAD stays. */
export function restoreSnapshot(given: Project, target: Snapshot, { keepIgnored = false } = {}): Promise<Restored> {
  return withStore(given, async () => {
    const gitFolder = await recoverGitFolder(given, target);
    const project = await refreshed(given);
    const { snapshot: undo, status } = await save(project, `before restoring ${target.name}`);
    const all = await differences(project, undo, target, { toRestore: true });
    const edits = withoutLiveHistory(all.filter(({ ignored }) => !(keepIgnored && ignored)));
    refuseOpenDatabases(project.top, edits);
    refuseObstacles(project, edits, undo.skipped.map(raw));

    const index = 'gitDir' in project && status ? await restoreIndex(project, status, target) : 'unchanged';
    await applyChanges(project, edits).catch((error: unknown) => {
      throw new Failure(
        `The restore stopped partway: ${messageOf(error)}\nGo back with: overtime-ctl restore ${undo.name}`,
      );
    });
    const removed = edits.filter(({ path, to }) => !to && !lookAt(project.top, path));
    return { undo, written: named(edits.filter(({ to }) => to)), removed: named(removed), gitFolder, index };
  });
}

async function restoreIndex(repo: Repository, status: Status, target: Snapshot): Promise<Restored['index']> {
  if (status.head !== target.head) return 'head moved';
  if (status.conflicted || target.conflicted || (await operationInProgress(repo))) return 'mid-operation';
  const wanted = await stagedIn(repo, target);
  const now = stagedOf(status);
  if (JSON.stringify(now) === JSON.stringify(wanted)) return 'unchanged';
  const committed = new Map(status.changes.filter(({ code }) => code !== '??').map((one) => [one.path, one.committed]));
  const entries = new Map(now.map(({ path }) => [path, committed.get(path)]));
  for (const { path, entry } of wanted) entries.set(path, entry);
  await stage(
    repo,
    target,
    [...entries].map(([path, entry]) => ({ path, entry })),
  );
  return 'restored';
}

/** A nested repository that stays keeps its newer objects, so that no commit in it is ever lost to a restore. */
function withoutLiveHistory(edits: Difference[]): Difference[] {
  const going = new Set(edits.filter(({ to }) => !to).map(({ path }) => path));
  return edits.filter(({ path, to }) => {
    const objects = /^(.*\.git\/(.*\/)?objects)\//.exec(path)?.[1];
    return to || !objects || going.has(objects);
  });
}

/** A git folder is named as a whole, and any other folder only if nothing in it is. */
function named(edits: Difference[]): string[] {
  const paths = new Set(edits.map(({ path }) => path.replace(/(?<=(^|\/)\.git)\/.*/s, '')));
  const parents = new Set<RawPath>([...paths].flatMap(parentsOf));
  return [...paths].filter((path) => !parents.has(path)).map(shown);
}
