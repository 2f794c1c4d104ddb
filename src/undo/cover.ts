import { isHomeOrAbove } from '../git/git.ts';
import type { Job } from '../jobs/job.ts';
import { surveySnapshot } from '../snapshots/take.ts';
import { fromHome } from '../system/paths.ts';
import { someOf } from '../system/text.ts';
import { addedFolders } from './added.ts';

export const WITHOUT_SNAPSHOT =
  'The guard refuses to delete files there, and copies each before an edit, but cannot see into a script.';

/** Before bedtime: what `undo` will not cover in the folders added to the session. */
export async function addedFolderNotes(job: Job, env = process.env): Promise<string[]> {
  const notes: string[] = [];
  for (const top of addedFolders(job, env)) {
    const survey = isHomeOrAbove(top, env) ? undefined : await surveySnapshot(top, env, true);
    if (!survey || 'none' in survey) notes.push(`${fromHome(top)} gets no snapshot. ${WITHOUT_SNAPSHOT}`);
    else notes.push(...unsavedNote(survey.unsaved.map((path) => fromHome(path))));
  }
  return notes;
}

export function unsavedNote(names: string[]): string[] {
  return names.length > 0
    ? [`Too large for the snapshot, or unreadable: ${someOf(names, 5)}. The guard keeps the run off them.`]
    : [];
}
