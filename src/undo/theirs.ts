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

/** When nothing of a run was at work but the model, and the words in those of its calls that can change files. */
export type Doings = { lulls: { from: number; to: number }[]; words: Set<string> };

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
  const inLull = (start: number, end = start): boolean => lulls.some(({ from, to }) => from <= start && end <= to);
  const isNamed = (path: RawPath): boolean => wordsIn(basename(shown(path))).every((word) => words.has(word));
  const isData = dataTest(project.top);
  const edited = move.files.filter((file) => {
    const stats = file.to && file.to.kind !== 'folder' ? lookAt(project.top, file.path) : undefined;
    return stats && inLull(stats.mtimeMs) && inLull(stats.ctimeMs) && !isNamed(file.path) && !isData(file);
  });

  const log = repo && move.commits.length > 0 ? await readReflog(repo, 'HEAD') : [];
  const made = log.filter(
    ({ message, seconds }) => /^commit/.test(message) && inLull(seconds * SECOND, (seconds + 1) * SECOND),
  );
  const theirs = move.commits.filter((sha) => made.some((entry) => entry.sha === sha));
  const own = move.commits.filter((sha) => !theirs.includes(sha));
  const [byThem, byRun] =
    repo && theirs.length > 0 ? await Promise.all([pathsIn(repo, theirs), pathsIn(repo, own)]) : [];
  const committed = [...(byThem ?? [])];
  const left = new Set([...edited.map(({ path }) => path), ...committed]);
  if (left.size + theirs.length === 0) return move;
  const disputed = committed.filter((path) => byRun?.has(path) || isNamed(path));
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
