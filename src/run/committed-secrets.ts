import { leaksIn } from '../checkpoint/leaks.ts';
import { readEvents, recordEvent } from '../jobs/events.ts';
import type { Job } from '../jobs/job.ts';
import { repositoryOf } from '../snapshots/project.ts';
import { someOf } from '../system/text.ts';
import { commitsMade } from '../undo/graph.ts';
import { readMoves } from '../undo/moves.ts';
import { readPosition } from '../undo/position.ts';
import { projectOf } from '../undo/same-project.ts';

/** More than one round is likely to make. The report looks at all of them. */
const NEWEST = 10;

/** What to tell an agent that has just committed a secret, while that commit is still its own to mend. Once for each. */
export async function committedSecrets(job: Job): Promise<string | undefined> {
  const move = readMoves(job.id)?.at(-1);
  const repo = move?.open ? await repositoryOf(projectOf(job)) : undefined;
  if (!repo || !move?.from) return undefined;
  const commits = await commitsMade(repo, move.from, await readPosition(repo));
  const leaks = await leaksIn(repo, commits.slice(0, NEWEST));
  const told = readEvents(job.id).flatMap((event) => (event.type === 'warning' ? event.text : []));
  const noteOf = (sha: string): string => `The agent was told that commit ${sha.slice(0, 7)} may hold a secret.`;
  const fresh = leaks.filter(({ sha }) => !told.includes(noteOf(sha)));
  if (fresh.length === 0) return undefined;
  for (const text of new Set(fresh.map(({ sha }) => noteOf(sha)))) recordEvent(job.id, { type: 'warning', text });
  const named = fresh.map(({ sha, path }) => `${path} in ${sha.slice(0, 7)}`);
  return `a commit of this run seems to hold a secret: ${someOf(named, 10)}. A later commit would leave it in the history. If you made that commit and the secret is real, rewrite the commit now, with git commit --amend or git reset --soft, and keep the file itself, as with git rm --cached. If it is only a dummy value, go on.`;
}
