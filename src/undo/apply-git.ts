import { ask, emptyTree, git, type Repository, splitZ } from '../git/git.ts';
import { quitOperation } from '../git/operation.ts';
import type { RawPath } from '../git/paths.ts';
import { withScratchIndex } from '../git/scratch-index.ts';
import type { Entry } from '../git/status.ts';
import { type Staged, stage } from '../snapshots/staged.ts';
import type { Snapshot } from '../snapshots/store.ts';
import { Failure } from '../system/errors.ts';
import { snapshotNamed } from './close.ts';
import { parseRaw, sameEntry, treeChanges } from './graph.ts';
import type { Move } from './moves.ts';
import type { GitMove, Revert } from './plan-git.ts';
import { DETACHED, headIn, movedRefs, type Position, readStash, shortName } from './position.ts';

/** Makes the commit, signed if the user's are, and moves no branch. It runs no hook, since it only puts content back. */
export function commitRevert(
  repo: Repository,
  now: Snapshot,
  parent: string,
  { entries }: Revert,
  message: string,
): Promise<string> {
  return withScratchIndex(repo, async (scratch) => {
    await git(scratch, ['read-tree', parent]);
    await stage(scratch, now, listed(entries));
    const tree = (await git(scratch, ['write-tree'])).trim();
    const sign = (await ask(repo, ['config', '--type=bool', 'commit.gpgSign'])) === 'true' ? ['-S'] : [];
    return (await git(repo, ['commit-tree', ...sign, '-p', parent, '-m', message, tree])).trim();
  });
}

/** Throws unless the refs that a move is to change stand at its start or its end. */
export function confirmRefs({ by, from, to }: GitMove, now: Position): void {
  const moved = movedRefs(from, to).find((ref) => ![from.tips[ref], to.tips[ref]].includes(now.tips[ref]));
  const switched = ![from.branch, to.branch].includes(now.branch);
  if (!moved && !switched) return;
  const remedy = moved
    ? `${shortName(moved)} has moved since. Put your commits on another branch, and set it back to ${(from.tips[moved] ?? to.tips[moved])?.slice(0, 12)}`
    : `another branch is checked out now. Switch back to ${shortName(from.branch)}`;
  throw new Failure(`An earlier ${by} was cut short, and ${remedy}. Then run this again.`);
}

/** Takes the repository from `now` to the end of the move. It can be repeated. `earlier` know where staged content is. */
export async function applyGit(repo: Repository, move: GitMove, now: Position, earlier: Move[]): Promise<void> {
  const { by, from, to } = move;
  if (from.midway) await quitOperation(repo);
  await applyIndex(repo, move, earlier);

  const reason = ['-m', `overtime ${by}`];
  if (to.branch === DETACHED) await git(repo, ['update-ref', ...reason, '--no-deref', 'HEAD', headIn(to) ?? '']);
  else if (to.branch !== now.branch) await git(repo, ['symbolic-ref', ...reason, 'HEAD', to.branch]);
  const updates = movedRefs(from, to)
    .filter((ref) => ref !== DETACHED && now.tips[ref] !== to.tips[ref])
    .map((ref) => {
      const [old, tip] = [now.tips[ref], to.tips[ref]];
      return !old ? `create ${ref} ${tip}\n` : tip ? `update ${ref} ${tip} ${old}\n` : `delete ${ref} ${old}\n`;
    });
  if (updates.length > 0) await git(repo, ['update-ref', ...reason, '--stdin'], Buffer.from(updates.join('')));
  await applyStash(repo, move);
}

async function applyIndex(repo: Repository, { before, from, to }: GitMove, earlier: Move[]): Promise<void> {
  const tree = headIn(to) ?? (await emptyTree(repo));
  const [differing, committed, unmerged] = await Promise.all([
    git(repo, ['diff-index', '--cached', '-z', '--ignore-submodules=none', tree, '--']).then(parseRaw),
    treeChanges(repo, headIn(from), headIn(to)),
    from.midway ? git(repo, ['ls-files', '--unmerged', '-z']).then(splitZ) : [],
  ]);
  const ours = new Set([
    ...committed.keys(),
    ...from.staged.map(({ path }) => path),
    ...unmerged.map((line) => line.slice(line.indexOf('\t') + 1)),
  ]);
  const entries = new Map([...differing].filter(([path]) => ours.has(path)).map(([path, { from }]) => [path, from]));
  for (const { path, entry } of to.staged) entries.set(path, entry);

  // Git forgets content that was only ever staged. The snapshots have it.
  for (const move of earlier) {
    const known = move.from?.staged.filter(({ path, entry }) => entry && sameEntry(entry, entries.get(path))) ?? [];
    if (known.length > 0) await stage(repo, snapshotNamed(repo, move.before), known);
  }
  if (entries.size === 0) return;
  await stage(repo, snapshotNamed(repo, before), listed(entries));
  await ask(repo, ['update-index', '-q', '--refresh']);
}

function listed(entries: Map<RawPath, Entry | undefined>): Staged[] {
  return Array.from(entries, ([path, entry]) => ({ path, entry }));
}

async function applyStash(repo: Repository, { from, to }: GitMove): Promise<void> {
  const shas = (stash: Position['stash']): Set<string> => new Set(stash.map(({ sha }) => sha));
  const [had, wanted] = [shas(from.stash), shas(to.stash)];
  const current = await readStash(repo);
  for (const [index, { sha }] of [...current.entries()].reverse()) {
    if (had.has(sha) && !wanted.has(sha)) await git(repo, ['stash', 'drop', '--quiet', `stash@{${index}}`]);
  }
  for (const { sha, message } of to.stash.toReversed()) {
    if (!had.has(sha) && !shas(current).has(sha)) await git(repo, ['stash', 'store', '--quiet', '-m', message, sha]);
  }
}
