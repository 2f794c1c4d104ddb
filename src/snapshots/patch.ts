import { renameSync, rmSync } from 'node:fs';
import { writeAtomic } from '../system/files.ts';
import { emptyTree, git, type Repository } from './git.ts';
import { quoted, shown } from './paths.ts';
import type { Scan } from './scan.ts';
import { type Snapshot, statusFile } from './store.ts';

/** Writes the copy of a snapshot that needs only git to read: the patch, and the status beside it. */
export async function writePatch(repo: Repository, snapshot: Snapshot, found: Scan): Promise<void> {
  writeAtomic(statusFile(snapshot), describe(snapshot, found), { durable: false });
  const base = snapshot.head ?? (await emptyTree(repo));
  // Made here so that it is private from its first byte; git keeps the mode.
  const draft = `${snapshot.patch}.tmp`;
  writeAtomic(draft, '', { durable: false });
  try {
    // Unlike `git diff`, this ignores the user's prefixes, colours, text conversions and external tools.
    await git(repo, ['diff-tree', '--binary', '--ignore-submodules', `--output=${draft}`, base, snapshot.ref, '--']);
    renameSync(draft, snapshot.patch);
  } finally {
    rmSync(draft, { force: true });
  }
}

function describe({ at, reason, branch, head, ref }: Snapshot, { changes, skipped }: Scan): string {
  const section = (title: string, lines: string[]): string => `\n${title}:\n${shown(lines.join('\n')) || '(none)'}\n`;
  const status = changes.map(({ code, path }) => `${code} ${quoted(path)}`);
  const untracked = changes.filter(({ code }) => code === '??').map(({ path }) => quoted(path));
  const notStored = skipped.map(({ path, why }) => `${quoted(path)} (${why})`);
  return [
    `Taken: ${new Date(at).toISOString()}\n`,
    `Reason: ${reason}\n`,
    `Branch: ${branch ?? '(detached)'}\n`,
    `HEAD: ${head ?? '(no commit yet)'}\n`,
    `Ref: ${ref}\n`,
    section('Status', status),
    section('Untracked', untracked),
    section('Not stored', notStored),
  ].join('');
}
