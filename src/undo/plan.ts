import { dirname } from 'node:path';
import type { Repository } from '../git/git.ts';
import { isUnder, parentsOf, type RawPath } from '../git/paths.ts';
import { databaseOf, wholesIn } from '../snapshots/databases.ts';
import { isGitSetting } from '../snapshots/differences.ts';
import type { Project } from '../snapshots/project.ts';
import type { Snapshot } from '../snapshots/store.ts';
import type { FileMove, Move } from './moves.ts';
import { gitFolderOf, planFiles } from './plan-files.ts';
import { type GitPlan, planGit } from './plan-git.ts';
import type { Position } from './position.ts';

/** The project as it stands. */
export type Present = { project: Project; snapshot: Snapshot; repo?: Repository; position?: Position };

/** What takes some moves back, but for the `conflicts`: what somebody else has changed as well. */
export type Plan = { files: FileMove[]; git?: GitPlan; conflicts: RawPath[] };

export async function planReversal(present: Present, moves: Move[], conflicts: RawPath[] = []): Promise<Plan> {
  const { project, snapshot, repo, position } = present;
  const [kept, around] = [new Set(conflicts), new Set(conflicts.flatMap(parentsOf))];
  const isKept = (path: RawPath): boolean => around.has(path) || isUnder(path, kept) || kept.has(databaseOf(path));

  const git = repo && position && (await planGit(repo, moves, position, kept));
  const wanted = (git?.moves ?? moves).map((move) => ({
    ...move,
    files: move.files.filter(({ path }) => !isKept(path)),
  }));
  const { files, conflicts: inFiles } = await planFiles(project, wanted, snapshot);
  const more = [
    ...inFiles.map(wholesIn(project.top)).map(asAWhole),
    ...(git?.conflicts ?? []),
    ...wanted.flatMap(({ disputed = [] }) => disputed),
  ];
  const all = [...new Set([...conflicts, ...more])].sort();
  return all.length > conflicts.length ? planReversal(present, moves, all) : { files, git, conflicts };
}

/** Half of a nested repository cannot be taken back. */
function asAWhole(path: RawPath): RawPath {
  const folder = gitFolderOf(path);
  return folder === undefined || isGitSetting(path) ? path : folder === '.git' ? '.git/modules' : dirname(folder);
}
