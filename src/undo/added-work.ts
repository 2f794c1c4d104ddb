import { leaksIn } from '../checkpoint/leaks.ts';
import { shown } from '../git/paths.ts';
import type { Job } from '../jobs/job.ts';
import { repositoryOf } from '../snapshots/project.ts';
import { fromHome } from '../system/paths.ts';
import { count, someOf } from '../system/text.ts';
import { changeOf, foldersWithMoves, isPlainFile, isWork, lastUndoIn, netFiles, readMoves } from './moves.ts';
import { projectOf } from './same-project.ts';

/** For the report: what the job's finished attempts did in the folders added to its session, unless that is undone. */
export async function addedWorkNotes(job: Job): Promise<string[]> {
  const notes: string[] = [];
  for (const top of foldersWithMoves(job.id)) {
    const all = readMoves(job.id, top) ?? [];
    const moves = all.slice(lastUndoIn(all) + 1).filter(isWork);
    const files = netFiles(moves).filter(isPlainFile);
    const commits = moves.flatMap((move) => move.commits);
    const own = commits.filter((sha) => !moves.some(({ theirs }) => theirs?.includes(sha)));
    if (files.length + own.length === 0) continue;
    const repo = commits.length > 0 && (await repositoryOf({ ...projectOf(job), top }));
    const leaks = repo ? await leaksIn(repo, commits) : [];
    const leaked = leaks.map(({ sha, path }) => `${path} in ${sha.slice(0, 7)}`);
    if (leaks.length > 0) notes.push(`A secret may have been committed in ${fromHome(top)}: ${someOf(leaked, 3)}.`);
    const named = files.map((file) => `${shown(file.path)} (${changeOf(file)})`);
    const made = own.length > 0 ? `made ${count(own.length, 'commit')} and ` : '';
    const which = files.length > 0 ? `: ${someOf(named, 5)}` : '';
    notes.push(`In ${fromHome(top)} it ${made}changed ${count(files.length, 'file')}${which}.`);
  }
  return notes;
}
