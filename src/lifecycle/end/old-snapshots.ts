import { existsSync } from 'node:fs';
import { workTreeAround } from '../../git/git.ts';
import { readNote } from '../../jobs/session-notes.ts';
import { jobIds, readEntry } from '../../jobs/store.ts';
import { migrate } from '../../snapshots/migrate.ts';
import { stateFile } from '../../state/paths.ts';
import { messageOf } from '../../system/errors.ts';
import { listDir } from '../../system/files.ts';

/**
 * Moves snapshots of format 1 out of every repository that a job or a session names, since their refs hold secrets
 * whether or not overtime is ever used there again. Returns what went wrong.
 */
export async function moveOldSnapshots(): Promise<string[]> {
  const sessions = listDir(stateFile('sessions')).filter((name) => /^[\w-]+$/.test(name));
  const folders = new Set([
    ...jobIds().map((id) => readEntry(id).job?.tree.top),
    ...sessions.map((id) => readNote(id, 'launch')?.folder),
  ]);
  const problems: string[] = [];
  for (const folder of folders) {
    try {
      const repo = folder && existsSync(folder) ? await workTreeAround(folder, process.env) : undefined;
      if (repo) await migrate(repo);
    } catch (error) {
      problems.push(`Old snapshots are still in ${folder}, under refs/overtime: ${messageOf(error)}`);
    }
  }
  return problems;
}
