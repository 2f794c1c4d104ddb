import type { Repository } from '../git/git.ts';
import { type RawPath, shown } from '../git/paths.ts';
import type { Entry } from '../git/status.ts';
import { Failure } from '../system/errors.ts';
import { contains, reachable, sameEntry, startOf, treeChanges } from './graph.ts';
import type { Move } from './moves.ts';
import { DETACHED, movedRefs, type Position, shortName } from './position.ts';

export type GitMove = Move & { from: Position; to: Position };

/** A commit to be made on top of a branch, where its history has to stay. */
export type Revert = { ref: string; entries: Map<RawPath, Entry | undefined> };

export type GitPlan = {
  /** As it will be, but for the reverts. */
  target: Position;
  reverts: Revert[];
  conflicts: RawPath[];
  /** The moves, less the files that are not to be taken back in the work tree. */
  moves: Move[];
  checkpointStays: boolean;
};

/** The plan while it walks back through the moves. */
type Walk = GitPlan & {
  repo: Repository;
  /** Where each ref would be if every move so far could be dropped. Anything but the end of the next is the user's. */
  unwound: Record<string, string | undefined>;
  /** The job's commits that a remote or the user's own work rests on. */
  held: Set<string>;
  kept: Set<RawPath>;
};

/** What takes branches, tags, the stash and the index back from `now`. Paths in `kept` stay as they are. */
export async function planGit(repo: Repository, moves: Move[], now: Position, kept: Set<RawPath>): Promise<GitPlan> {
  const walk: Walk = {
    ...{ target: structuredClone(now), reverts: [], conflicts: [], moves: [], checkpointStays: false },
    ...{ repo, unwound: { ...now.tips }, held: await heldCommits(repo, moves.filter(isInGit), now), kept },
  };
  for (const move of moves.toReversed()) {
    if (isInGit(move)) await takeBack(walk, move);
    else walk.moves.unshift(move);
  }
  if (walk.target.branch !== DETACHED) delete walk.target.tips[DETACHED];
  return { ...walk, reverts: walk.reverts.filter(({ entries }) => entries.size > 0) };
}

export function isInGit(move: Move): move is GitMove {
  return move.from !== undefined && move.to !== undefined;
}

async function heldCommits(repo: Repository, moves: GitMove[], now: Position): Promise<Set<string>> {
  const users: Record<string, string | undefined> = { ...now.tips };
  for (const { from, to } of moves.toReversed()) {
    for (const ref of movedRefs(from, to)) {
      if (users[ref] === to.tips[ref] && !now.elsewhere.includes(ref)) users[ref] = from.tips[ref];
    }
  }
  const made = moves.flatMap(({ commits }) => commits);
  const tips = Object.values(users).filter((sha) => sha !== undefined);
  const free = new Set(await reachable(repo, made, tips, ['--not', '--remotes']));
  return new Set([...made.filter((sha) => !free.has(sha)), ...moves.flatMap(({ theirs = [] }) => theirs)]);
}

async function takeBack(walk: Walk, move: GitMove): Promise<void> {
  const { target, unwound } = walk;
  const { from, to } = move;
  const isUntouched = (ref: string): boolean => unwound[ref] === to.tips[ref] && !target.elsewhere.includes(ref);
  const stayed = target.branch === to.branch;
  // A checkpoint holds the user's own work, which is never reverted.
  if (move.by === 'checkpoint' && move.commits.length > 0 && !(stayed && (await canDrop(walk, move, to.branch)))) {
    walk.checkpointStays ||= await contains(walk.repo, target.tips[to.branch], move.commits[0]);
    return;
  }
  if (stayed && isUntouched(to.branch) && isUntouched(from.branch)) target.branch = from.branch;

  let absent: RawPath[] = [];
  const refs = movedRefs(from, to).filter((ref) => !target.elsewhere.includes(ref));
  for (const ref of refs) {
    const untouched = isUntouched(ref);
    if (await canDrop(walk, move, ref)) {
      const back =
        ref === target.branch && ref !== from.branch ? await startOf(walk.repo, ref, from, to) : from.tips[ref];
      if (back) target.tips[ref] = back;
      else delete target.tips[ref];
    } else if (to.tips[ref] && target.tips[ref] && !ref.startsWith('refs/tags/')) {
      const left = await revert(walk, move, ref, ref);
      if (ref === target.branch) absent = left;
    }
    if (untouched) unwound[ref] = from.tips[ref];
  }
  // The user has gone on to another branch, which may hold the job's commits through a merge or a copy.
  if (!stayed && refs.includes(to.branch)) {
    absent = await revert(walk, move, to.branch, target.branch);
    const found = new Set(from.uncommitted);
    const swept = absent.find((path) => found.has(path));
    if (swept !== undefined) {
      throw new Failure(
        `Nothing was changed. The job committed work of yours (${shown(swept)}) on ${shortName(to.branch)}. Switch back to it, then run this again.`,
      );
    }
  }

  const settled = new Set(absent);
  walk.moves.unshift(stayed ? move : { ...move, files: move.files.filter(({ path }) => !settled.has(path)) });
  target.staged = stagedBefore(move, target.staged, new Set([...absent, ...walk.kept]));
  target.stash = stashBefore(move, target.stash, walk.kept.size > 0);
}

async function canDrop({ repo, target, reverts, held }: Walk, { from, to }: GitMove, ref: string): Promise<boolean> {
  const end = to.tips[ref];
  if (target.tips[ref] !== end || reverts.some((made) => made.ref === ref && made.entries.size > 0)) return false;
  if (!end || held.size === 0) return true;
  const start = await startOf(repo, ref, from, to);
  return !(await reachable(repo, [end], start ? [start] : [])).some((sha) => held.has(sha));
}

/** Plans the reverse of what the move committed on `source`, on top of `ref`. Returns the paths where `ref` lacks it. */
async function revert(walk: Walk, move: GitMove, source: string, ref: string): Promise<RawPath[]> {
  const { repo, target, reverts, kept } = walk;
  const [end, tip] = [move.to.tips[source], target.tips[ref]];
  const [changes, since, builtOn] = await Promise.all([
    startOf(repo, source, move.from, move.to).then((start) => treeChanges(repo, start, end)),
    treeChanges(repo, end, tip),
    contains(repo, tip, end),
  ]);
  const planned = reverts.find((made) => made.ref === ref) ?? { ref, entries: new Map() };
  if (!reverts.includes(planned)) reverts.push(planned);
  const edited = new Set(move.files.map(({ path }) => path));
  const found = new Set(move.from.uncommitted);
  const others = new Set(move.theirs?.length ? move.unclaimed : []);
  const absent: RawPath[] = [];
  for (const [path, { from, to }] of changes) {
    if (kept.has(path) || others.has(path)) continue;
    const current = planned.entries.has(path) ? planned.entries.get(path) : (since.get(path) ?? { to }).to;
    // Work of the user's that the agent merely committed leaves a branch only if the work tree keeps it.
    const usersOwn = found.has(path) && !edited.has(path);
    if (sameEntry(current, to)) {
      if (!usersOwn || ref === target.branch) planned.entries.set(path, from);
      continue;
    }
    absent.push(path);
    if (builtOn && !usersOwn && !sameEntry(current, from)) walk.conflicts.push(path);
  }
  return absent;
}

/** What the user has staged since stays staged. */
function stagedBefore({ from, to }: GitMove, current: Position['staged'], settled: Set<RawPath>): Position['staged'] {
  const byPath = (staged: Position['staged']): Map<RawPath, Position['staged'][number]> =>
    new Map(staged.map((change) => [change.path, change]));
  const [before, after, result] = [byPath(from.staged), byPath(to.staged), byPath(current)];
  for (const path of new Set([...before.keys(), ...after.keys()])) {
    const [was, left, is] = [before.get(path), after.get(path), result.get(path)];
    if (settled.has(path) || !left !== !is || !sameEntry(left?.entry, is?.entry)) continue;
    if (was) result.set(path, was);
    else result.delete(path);
  }
  return [...result.values()];
}

/** The stash is shared with other work trees. While files are kept, it may hold their only earlier copy. */
function stashBefore({ from, to }: GitMove, current: Position['stash'], keepAll: boolean): Position['stash'] {
  const has = (stash: Position['stash'], sha: string): boolean => stash.some((other) => other.sha === sha);
  const foreign = [...from.elsewhere, ...to.elsewhere].map((ref) => `n ${shortName(ref)}: `);
  const isOurs = ({ message }: { message: string }): boolean => !foreign.some((mark) => message.includes(mark));
  // Another work tree may have been on any branch meanwhile.
  const own = [from.branch, to.branch].map((ref) => `n ${ref === DETACHED ? '(no branch)' : shortName(ref)}: `);
  const isAdded = ({ sha, message }: Position['stash'][number]): boolean =>
    has(to.stash, sha) && !has(from.stash, sha) && (foreign.length === 0 || own.some((mark) => message.includes(mark)));
  const dropped = from.stash.filter((it) => !has(to.stash, it.sha) && !has(current, it.sha) && isOurs(it));
  return [...dropped, ...current.filter((it) => keepAll || !isAdded(it))];
}
