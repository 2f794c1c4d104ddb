import { cpSync, existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { git, type Repository, splitZ } from '../git/git.ts';
import { isOwnFile } from '../git/own-files.ts';
import { isUnder, type RawPath, shown } from '../git/paths.ts';
import { readStatus, type Status } from '../git/status.ts';

const LIST = '.worktreeinclude';

/** The files that a new work tree gets a copy of. As in Claude Code, they match `.worktreeinclude` and git ignores them. */
export async function includedFiles(checkout: Repository, status?: Status): Promise<RawPath[]> {
  if (!existsSync(join(checkout.top, LIST))) return [];
  const matching = splitZ(await git(checkout, ['ls-files', '-z', '--others', '--ignored', `--exclude-from=${LIST}`]));
  const ignored = new Set((status ?? (await readStatus(checkout))).ignored);
  // Git lists a nested repository or work tree as a folder.
  return matching.filter((path) => !path.endsWith('/') && !isOwnFile(path) && isUnder(path, ignored));
}

export async function copyIncluded(checkout: Repository, tree: Repository): Promise<void> {
  const files = new Set(await includedFiles(checkout));
  if (files.size === 0) return;
  const options = { recursive: true, force: false, verbatimSymlinks: true, preserveTimestamps: true };
  for (const path of files) cpSync(join(checkout.top, shown(path)), join(tree.top, shown(path)), options);
  // What only an uncommitted .gitignore hides would end up in a commit here.
  for (const { path } of (await readStatus(tree)).changes) if (files.has(path)) rmSync(join(tree.top, shown(path)));
}
