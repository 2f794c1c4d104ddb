import { git, type Repository, splitZ } from './git.ts';
import { isOwnFile } from './own-files.ts';
import type { RawPath } from './paths.ts';
import { isPlaceholder } from './placeholders.ts';

export const SYMLINK = '120000';
export const SUBMODULE = '160000';

/** An entry of a git tree. */
export type Entry = { mode: string; oid: string };

export type Change = {
  /** The two letters of `git status --porcelain`. */
  code: string;
  path: RawPath;
  committed?: Entry;
  staged?: Entry;
  /** The mode git sees on disk, `absent`, or `unknown` where it does not say. */
  diskMode: string;
};

export type Status = { branch?: string; head?: string; changes: Change[]; ignored: RawPath[]; conflicted: boolean };

const ARGUMENTS = [
  ...['status', '--porcelain=v2', '-z', '--branch', '--no-ahead-behind', '--no-renames'],
  ...['--untracked-files=all', '--ignored=matching', '--ignore-submodules=none'],
];

/** The one walk of the work tree that everything else builds on. */
export async function readStatus(repo: Repository): Promise<Status> {
  const status: Status = { changes: [], ignored: [], conflicted: false };
  for (const line of splitZ(await git(repo, ARGUMENTS))) {
    const fields = line.split(' ');
    const [kind, code = '', value] = fields;
    if (kind === '1') {
      const [, , , headMode, indexMode, diskMode = '', headOid, indexOid] = fields;
      status.changes.push({
        code: code.replaceAll('.', ' '),
        path: fields.slice(8).join(' '),
        committed: entry(headMode, headOid),
        staged: entry(indexMode, indexOid),
        diskMode: diskMode === '000000' ? 'absent' : diskMode,
      });
    } else if (kind === 'u') {
      const ours = entry(fields[4], fields[8]);
      status.changes.push({
        code,
        path: fields.slice(10).join(' '),
        committed: ours,
        staged: ours,
        diskMode: 'unknown',
      });
      status.conflicted = true;
    } else if (kind === '?') {
      // A `!` line in a .gitignore outranks our exclusions.
      if (isOwnFile(line.slice(2)) || isPlaceholder(repo.top, line.slice(2))) continue;
      // Of folders, only nested repositories are listed as a whole.
      const diskMode = line.endsWith('/') ? SUBMODULE : 'unknown';
      status.changes.push({ code: '??', path: pathOf(line), diskMode });
    } else if (kind === '!') status.ignored.push(pathOf(line));
    else if (code === 'branch.oid' && value !== '(initial)') status.head = value;
    else if (code === 'branch.head' && value !== '(detached)') status.branch = value;
  }
  return status;
}

/** Git writes a missing entry as mode 000000. */
export function entry(mode: string | undefined, oid: string | undefined): Entry | undefined {
  return mode && oid && mode !== '000000' ? { mode, oid } : undefined;
}

function pathOf(line: string): RawPath {
  return line.slice(2).replace(/\/$/, '');
}
