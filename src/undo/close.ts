import { join } from 'node:path';
import { ask, type Repository } from '../git/git.ts';
import { isOwnFile } from '../git/own-files.ts';
import { lookAt, type RawPath } from '../git/paths.ts';
import { differences } from '../snapshots/differences.ts';
import { type Project, repositoryOf } from '../snapshots/project.ts';
import { findSnapshot, type Snapshot } from '../snapshots/store.ts';
import { snapshotOf } from '../snapshots/take.ts';
import { SECOND } from '../system/clock.ts';
import { Failure } from '../system/errors.ts';
import { changedAt } from '../system/files.ts';
import { commitsMade, type TreeChange, treeChanges } from './graph.ts';
import type { FileMove, Move } from './moves.ts';
import { DETACHED, headIn, movedRefs, type Position, readPosition, readReflog } from './position.ts';
import { type Doings, withoutTheirs } from './theirs.ts';

/** An open move, ended at this moment. */
export async function closed(project: Project, move: Move, reason: string, doings?: Doings): Promise<Move> {
  const after = await snapshotOf(project, reason);
  const repo = await repositoryOf(project);
  const [now, files] = await Promise.all([repo && readPosition(repo), filesBetween(project, move.before, after)]);
  const to = repo && move.from && now ? await withForeignRefs(repo, move.from, now) : now;
  const commits = repo && move.from && to ? await commitsMade(repo, move.from, to) : [];
  const whole = { ...move, after: after.name, to, commits, files, open: false };
  return doings ? withoutTheirs(project, repo, whole, doings) : whole;
}

/** An open move that was over at `move.until`. Whatever has happened since is the user's. */
export async function closedLate(project: Project, move: Move): Promise<Move> {
  const now = await closed(project, move, 'after an unattended run');
  const repo = await repositoryOf(project);
  const { from, to, commits, until = 0 } = repo && now.to ? await withEnd(repo, move, now.to) : move;
  const none = new Map<RawPath, TreeChange>();
  const byJob = repo && from && to ? await treeChanges(repo, headIn(from), headIn(to)) : none;
  const byUser = repo && to ? await treeChanges(repo, headIn(to), headIn(now.to)) : none;
  const uncommitted = new Set(now.to?.uncommitted);

  const isFolder = (file: FileMove): boolean => (file.to ?? file.from)?.kind === 'folder';
  const isLate = ({ path }: FileMove): boolean => {
    if (byUser.has(path)) return true;
    // A checkout touches a file that is still as the job committed it.
    if (byJob.has(path) && !uncommitted.has(path)) return false;
    // Nothing says when a file was removed. Bringing it back can destroy nothing.
    return (lookAt(project.top, path)?.ctimeMs ?? 0) > until;
  };
  const late = new Set([
    ...now.files.filter((file) => !isFolder(file) && isLate(file)).map(({ path }) => path),
    ...byUser.keys(),
  ]);
  const files = now.files.filter(({ path }) => !late.has(path));
  const [unclaimed, disputed] = [
    [...late].filter((path) => !byUser.has(path)),
    [...late].filter((path) => byJob.has(path)),
  ];
  return { ...now, from, to, commits, files, unclaimed, disputed, until: undefined };
}

/** An open move with git's side of its end, as far as git's logs can tell it from `now`. */
export async function withEnd(repo: Repository, move: Move, now: Position): Promise<Move> {
  const { from, until = 0 } = move;
  if (!from) return move;
  const to = move.to ?? (await positionAt(repo, from, now, move.at, until));
  const sameIndex = headIn(to) === headIn(now) && changedAt(join(repo.gitDir, 'index')) <= until;
  const staged = sameIndex ? now.staged : headIn(to) === headIn(from) ? from.staged : [];
  // The user may have pushed since, so what a remote has may be the job's.
  return { ...move, to: { ...to, staged }, commits: await commitsMade(repo, from, to, []) };
}

/** What differs between two snapshots, less overtime's own files. */
export async function filesBetween(project: Project, before: string, after: Snapshot): Promise<FileMove[]> {
  const all = await differences(project, snapshotNamed(project, before), after, { gitSettings: true });
  return all.filter(({ path }) => !isOwnFile(path) && !isOwnFile(`${path}/`));
}

export function snapshotNamed(project: Project, name: string): Snapshot {
  const snapshot = findSnapshot(project, name);
  if (snapshot) return snapshot;
  throw new Failure(`Snapshot ${name} is gone. \`overtime-ctl restore\` in the project lists those that are left.`);
}

/**
 * A linked work tree shares its branches and tags with the checkout, where the user may be at work meanwhile. A ref
 * that now leads where this tree has never stood, or is a new name for an old commit, is theirs.
 */
async function withForeignRefs(repo: Repository, from: Position, to: Position): Promise<Position> {
  const others = movedRefs(from, to).filter((ref) => to.tips[ref] && ref !== from.branch && ref !== to.branch);
  if (repo.gitDir === repo.commonDir || others.length === 0) return to;
  const visited = new Set((await readReflog(repo, 'HEAD')).map(({ sha }) => sha));
  const old = new Set(Object.values(from.tips));
  const foreign: string[] = [];
  for (const ref of others) {
    const tip = (await ask(repo, ['rev-parse', '--quiet', '--verify', `${ref}^{commit}`])) ?? '';
    if (!visited.has(tip) || (!from.tips[ref] && old.has(tip))) foreign.push(ref);
  }
  return { ...to, elsewhere: [...to.elsewhere, ...foreign] };
}

async function positionAt(
  repo: Repository,
  from: Position,
  now: Position,
  since: number,
  until: number,
): Promise<Position> {
  const isLate = ({ seconds }: { seconds: number }): boolean => seconds * SECOND > until;
  const switches = (await readReflog(repo, 'HEAD')).filter(isLate);
  const left = switches.map(({ message }) => /^checkout: moving from (\S+) to /.exec(message)?.[1]).findLast(Boolean);
  const branch = !left ? now.branch : /^[0-9a-f]{40,64}$/.test(left) ? DETACHED : `refs/heads/${left}`;

  const tips = { ...from.tips };
  if (branch !== DETACHED) delete tips[DETACHED];
  // A ref without a log, such as a tag or one that was deleted, cannot be dated, and is left to the user.
  for (const ref of new Set([...movedRefs(from, now).filter((name) => name !== DETACHED), branch])) {
    const then = (await readReflog(repo, ref)).find((line) => !isLate(line));
    if (then && (then.seconds + 1) * SECOND > since) tips[ref] = then.sha;
  }
  const later = new Set((await readReflog(repo, 'refs/stash')).filter(isLate).map(({ sha }) => sha));
  const stash = now.stash.filter(({ sha }) => !later.has(sha));
  const midway = changedAt(repo.gitDir) <= until ? now.midway : undefined;
  return { ...now, branch, tips, stash, midway };
}
