import { SECOND } from '../system/clock.ts';
import { ask, emptyTree, git, type Repository, splitZ, withConfig } from './git.ts';
import { shown } from './paths.ts';

/** There are no line counts for a file that is binary or over 1 MB. */
export type FileChange = { path: string; renamedFrom?: string; added?: number; removed?: number };
export type Commit = { sha: string; at: number; merge: boolean; subject: string; body: string; files: FileChange[] };

/** `commits` are the newest of `count`, oldest first. `files` is the net change. */
export type History = { count: number; commits: Commit[]; files: FileChange[] };

const MOST_COMMITS = 500;

/** Plumbing, which ignores the user's prefixes, colours, text conversions and external diff tools. */
export const DIFF_TREE = ['diff-tree', '-r', '--root', '--find-renames', '-l1000'];

/** The commits after `base`, or from the first, up to `head`. */
export type Range = { base?: string; head: string };

/** `shas` are oldest first, and `ranges` span them. */
export async function readHistory(repo: Repository, shas: string[], ranges: Range[]): Promise<History> {
  if (shas.length === 0) return { count: 0, commits: [], files: [] };
  const newest = shas
    .slice(-MOST_COMMITS)
    .map((sha) => `${sha}\n`)
    .join('');
  const format = ['-z', '--format=%H %ct %P%n%s%n%b', '--encoding=UTF-8', '--no-show-signature'];
  const numstat = async (args: string[], input?: string): Promise<Map<string, FileChange[]>> =>
    parseNumstat(await git(sparingly(repo), [...DIFF_TREE, '--numstat', '-z', ...args], input));
  const [log, changes, ...nets] = await Promise.all([
    git(repo, ['log', ...format, '--no-walk=unsorted', '--stdin'], newest),
    numstat(['--stdin'], newest),
    ...ranges.map(async ({ base, head }) => numstat(['--end-of-options', base ?? (await emptyTree(repo)), head, '--'])),
  ]);
  return {
    count: shas.length,
    commits: splitZ(shown(log))
      .map(parseCommit)
      .map((commit) => ({ ...commit, files: changes.get(commit.sha) ?? [] })),
    files: summed(nets.flatMap((net) => net.get('') ?? [])),
  };
}

/** Where the branch that leads to `tip` stood at a past moment, by its commits' dates. */
export async function headAt(repo: Repository, at: number, tip: string): Promise<string | undefined> {
  const before = `--min-age=${Math.floor(at / SECOND)}`;
  return (await ask(repo, ['rev-list', '--max-count=1', '--first-parent', before, tip, '--'])) || undefined;
}

/** Has git treat large files as binary, so that it neither compares nor prints them. */
export function sparingly(repo: Repository): Repository {
  return withConfig(repo, { 'core.bigFileThreshold': '1m' });
}

function summed(files: FileChange[]): FileChange[] {
  const byPath = new Map<string, FileChange>();
  for (const file of files) {
    const earlier = byPath.get(file.path);
    const sum = (key: 'added' | 'removed'): number => (earlier?.[key] ?? 0) + (file[key] ?? 0);
    const counted = earlier && file.added !== undefined;
    byPath.set(file.path, counted ? { ...earlier, added: sum('added'), removed: sum('removed') } : file);
  }
  return [...byPath.values()];
}

function parseCommit(record: string): Omit<Commit, 'files'> {
  const [first = '', subject = '', ...body] = record.split('\n');
  const [sha = '', seconds, ...parents] = first.split(' ');
  return { sha, at: Number(seconds) * SECOND, merge: parents.length > 1, subject, body: body.join('\n').trim() };
}

/** By commit; changes that follow no commit's id are under the empty name. */
function parseNumstat(output: string): Map<string, FileChange[]> {
  let files: FileChange[] = [];
  const byCommit = new Map([['', files]]);
  const fields = shown(output).matchAll(/([\d-]+)\t([\d-]+)\t(?:\0([^\0]+)\0)?([^\0]+)\0|(\w+)\0/gy);
  for (const [, added, removed, renamedFrom, path = '', sha] of fields) {
    if (sha) {
      files = [];
      byCommit.set(sha, files);
    } else files.push({ path, renamedFrom, ...(added !== '-' && { added: Number(added), removed: Number(removed) }) });
  }
  return byCommit;
}
