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

/** What leads from `base`, or from nothing, to `head`. */
export async function readHistory(repo: Repository, base: string | undefined, head: string): Promise<History> {
  const range = ['--end-of-options', base ? `${base}..${head}` : head, '--'];
  const format = ['-z', '--format=%H %ct %P%n%s%n%b', '--encoding=UTF-8', '--no-show-signature', '--reverse'];
  const from = base ?? (await emptyTree(repo));
  const [log, net] = await Promise.all([
    git(repo, ['log', ...format, `--max-count=${MOST_COMMITS}`, ...range]),
    git(sparingly(repo), [...DIFF_TREE, '--numstat', '-z', '--end-of-options', from, head, '--']),
  ]);
  const commits = splitZ(shown(log)).map(parseCommit);
  const shas = commits.map(({ sha }) => `${sha}\n`).join('');
  const changes = parseNumstat(await git(sparingly(repo), [...DIFF_TREE, '--numstat', '-z', '--stdin'], shas));
  return {
    count: commits.length < MOST_COMMITS ? commits.length : Number(await git(repo, ['rev-list', '--count', ...range])),
    commits: commits.map((commit) => ({ ...commit, files: changes.get(commit.sha) ?? [] })),
    files: parseNumstat(net).get('') ?? [],
  };
}

/** Where the current branch stood at a past moment, by its commits' dates. */
export async function headAt(repo: Repository, at: number): Promise<string | undefined> {
  const before = `--min-age=${Math.floor(at / SECOND)}`;
  return (await ask(repo, ['rev-list', '--max-count=1', '--first-parent', before, 'HEAD', '--'])) || undefined;
}

export async function isInHead(repo: Repository, sha: string): Promise<boolean> {
  return (await ask(repo, ['merge-base', '--is-ancestor', '--end-of-options', sha, 'HEAD'])) !== undefined;
}

/** Has git treat large files as binary, so that it neither compares nor prints them. */
export function sparingly(repo: Repository): Repository {
  return withConfig(repo, { 'core.bigFileThreshold': '1m' });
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
