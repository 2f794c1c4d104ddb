import { basename } from 'node:path';
import { git, type Repository, splitZ } from '../git/git.ts';
import { lookAt, type RawPath, shown } from '../git/paths.ts';
import { hasSecretName } from '../secrets/files.ts';
import { wholesIn } from '../snapshots/databases.ts';
import type { Project } from '../snapshots/project.ts';
import { headerOf, isSqlite } from '../snapshots/store/sqlite.ts';
import { attempt } from '../snapshots/store/walk.ts';
import { SECOND } from '../system/clock.ts';
import type { FileMove, Move } from './moves.ts';
import { readReflog } from './position.ts';

type Lull = { from: number; to: number };

/** When nothing of a run was at work but the model, and the words in those of its calls that can change files. */
export type Doings = { lulls: Lull[]; words: Set<string> };

export function wordsIn(text: string): string[] {
  return text.normalize().match(/[\p{L}\p{N}_.@+-]+/gu) ?? [];
}

/** The move, less what somebody else plainly did during it: in a lull, to a file that the run never named. */
export async function withoutTheirs(
  project: Project,
  repo: Repository | undefined,
  move: Move,
  { lulls, words }: Doings,
): Promise<Move> {
  if (lulls.length === 0) return move;
  const lullAt = (start: number, end = start): Lull | undefined =>
    lulls.find(({ from, to }) => from <= start && end <= to);
  const isNamed = (path: RawPath): boolean => wordsIn(basename(shown(path))).every((word) => words.has(word));
  const isData = dataTest(project.top);
  const edited = new Map<RawPath, Lull>();
  const writtenByRun = new Set<RawPath>();
  for (const file of move.files) {
    const stats = file.to && file.to.kind !== 'folder' ? lookAt(project.top, file.path) : undefined;
    if (!stats) continue;
    const movedIn = !file.from && stats.mtimeMs < move.at;
    const lull = (movedIn || lullAt(stats.mtimeMs)) && lullAt(stats.ctimeMs);
    if (lull && !isNamed(file.path) && !isData(file)) edited.set(file.path, lull);
    else writtenByRun.add(file.path);
  }

  const log = repo && move.commits.length > 0 ? await readReflog(repo, 'HEAD') : [];
  const made = log.filter(
    ({ message, seconds }) => /^commit/.test(message) && lullAt(seconds * SECOND, (seconds + 1) * SECOND),
  );
  const theirs = move.commits.filter((sha) => made.some((entry) => entry.sha === sha));
  const own = move.commits.filter((sha) => !theirs.includes(sha));
  const [byThem, byRun] =
    repo && theirs.length > 0 ? await Promise.all([pathsIn(repo, theirs), pathsIn(repo, own)]) : [];
  const committed = [...(byThem ?? [])];
  const left = new Set([...edited.keys(), ...committed]);
  if (left.size + theirs.length === 0) return move;
  const disputed = committed.filter((path) => byRun?.has(path) || writtenByRun.has(path) || isNamed(path));
  // A later commit of the run may merely have swept the edit up. An earlier one holds the run's own work.
  for (const lull of new Set(edited.values())) {
    const earlier = own.filter((sha) => log.some((entry) => entry.sha === sha && entry.seconds * SECOND < lull.from));
    const paths = repo && earlier.length > 0 ? await pathsIn(repo, earlier) : [];
    disputed.push(...[...paths].filter((path) => edited.get(path) === lull));
  }
  return { ...move, files: move.files.filter(({ path }) => !left.has(path)), theirs, unclaimed: [...left], disputed };
}

/** A server may write these long after the run has asked it to. */
function dataTest(top: string): (file: FileMove) => boolean {
  const wholeOf = wholesIn(top);
  return ({ path, ignored, inGitFolder }) => {
    let header: Buffer | undefined;
    attempt(() => (header = lookAt(top, path)?.isFile() ? headerOf(top, path) : undefined));
    return inGitFolder || (ignored && !hasSecretName(shown(path))) || wholeOf(path) !== path || isSqlite(header);
  };
}

async function pathsIn(repo: Repository, commits: string[]): Promise<Set<RawPath>> {
  const args = ['diff-tree', '--stdin', '-r', '--root', '--no-commit-id', '--name-only', '-z'];
  return new Set(splitZ(await git(repo, args, commits.map((sha) => `${sha}\n`).join(''))));
}
