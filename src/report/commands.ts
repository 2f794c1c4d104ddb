import { existsSync } from 'node:fs';
import { join } from 'node:path';
import which from 'which';
import { claudeDir } from '../claude/config/folders.ts';
import type { Range } from '../git/history.ts';
import { branchCommands } from '../jobs/branch.ts';
import { currentSession, type Job } from '../jobs/job.ts';
import type { State } from '../jobs/store.ts';
import { homeDir } from '../system/folders.ts';
import { fromHome } from '../system/paths.ts';
import { shellQuote } from '../system/text.ts';
import type { Work } from './work.ts';

/** For a POSIX shell, in any folder. The steps are joined with `&&`. */
export type Command = {
  name: 'continue' | 'review' | 'review-uncommitted' | 'merge' | 'reply' | 'back' | 'start' | 'follow' | 'cancel';
  label: string;
  steps: string[];
};

export function commandsFor(job: Job, state: State, work: Work | undefined): Command[] {
  const own = (name: Command['name'], label: string, verb: string): Command => {
    return { name, label, steps: [`overtime-ctl ${verb} ${job.id}`] };
  };
  const start = own('start', 'Run it now', 'start');
  const cancel = own('cancel', 'Cancel it', 'cancel');
  const reviews = work && !work.undone ? [review(job, work), reviewUncommitted(job, work)] : [];
  const choose = (): (Command | undefined)[] => {
    // A live job owns the conversation and the files.
    if (state === 'running') return [own('follow', 'Follow it', 'logs -f'), ...reviews, cancel];
    if (['waiting', 'watching', 'queued'].includes(state)) return [start, ...reviews, cancel];
    return [...reviews, merge(job, work), reply(job), resume(job), goBack(job, work)];
  };
  return choose().filter((command) => command !== undefined);
}

function resume(job: Job): Command | undefined {
  const { id, transcript } = currentSession(job);
  if (!existsSync(job.project) || !existsSync(transcript)) return undefined;
  const claude = which.sync('claude', { nothrow: true }) ? 'claude' : fromHome(job.setup.claude, shellQuote);
  const steps = [cd(job.project), `${configPrefix(job.setup.configDir)}${claude} --resume ${shellQuote(id)}`];
  return { name: 'continue', label: 'Continue the conversation', steps };
}

function configPrefix(configDir: string): string {
  if (configDir !== join(homeDir(), '.claude')) return `CLAUDE_CONFIG_DIR=${fromHome(configDir, shellQuote)} `;
  // Naming the usual folder is not the same as naming none: Claude Code then looks for .claude.json inside it.
  return claudeDir() === configDir ? '' : 'env -u CLAUDE_CONFIG_DIR ';
}

function review(job: Job, { top, ranges, mergedInto, strayedTo }: Work): Command | undefined {
  // A branch that is merged may be deleted at any time, so then its commits are named.
  const ofBranch = ranges.length > 0 && !mergedInto && branchCommands(job, strayedTo)?.review;
  if (ofBranch) return { name: 'review', label: 'Review its branch', steps: [ofBranch] };
  const diffs = ranges.map((range) => `git ${range.base ? 'diff' : 'log --patch'} ${rangeOf(range)}`);
  return diffs.length > 0 ? { name: 'review', label: 'Review the diff', steps: [cd(top), ...diffs] } : undefined;
}

/** Git has no one command for it: `git diff` leaves out new files. */
function reviewUncommitted({ id }: Job, { git, outsideCommits }: Work): Command | undefined {
  if (outsideCommits.length === 0) return undefined;
  const label = git ? 'Review what it left uncommitted' : 'Review what it changed';
  return { name: 'review-uncommitted', label, steps: [`overtime-ctl report ${id} --uncommitted`] };
}

/** For a question, the remedy is this command already. */
function reply({ id, run }: Job): Command | undefined {
  if (!run || run.question || !existsSync(run.session.transcript)) return undefined;
  return { name: 'reply', label: 'Have it go on', steps: [`overtime-ctl reply ${id} "what to do"`] };
}

/** Not while a commit may hold a secret, which a merge would put into the history of the user's branch. */
function merge(job: Job, work: Work | undefined): Command | undefined {
  const unmerged = work?.count && !work.undone && !work.mergedInto && work.leaks.length === 0;
  const command = unmerged && branchCommands(job, work.strayedTo)?.merge;
  return command ? { name: 'merge', label: 'Merge it', steps: [command] } : undefined;
}

function goBack(job: Job, work: Work | undefined): Command | undefined {
  const { id } = job;
  const back = (label: string, ...steps: string[]): Command => ({ name: 'back', label, steps });
  if (work?.undone) return back('It is undone. Bring its work back', `overtime-ctl undo ${id} --redo`);
  if (work?.before)
    return back(
      job.branch?.worktree ? 'Undo the job' : 'Undo the job (your own work stays)',
      `overtime-ctl undo ${id}`,
    );
  if (!work?.ranges.length || work.since === 'elsewhere') return undefined;
  const reverts = work.ranges.toReversed().map((range) => `git revert -n --first-parent -m 1 ${rangeOf(range)}`);
  return back("Its snapshot is gone. Stage the reverse of the job's commits", cd(work.top), ...reverts);
}

function rangeOf({ base, head }: Range): string {
  return base ? `${short(base)}..${short(head)}` : short(head);
}

/** Long enough to be unique in the largest repositories. */
function short(sha: string): string {
  return shellQuote(sha.slice(0, 12));
}

function cd(path: string): string {
  return `cd ${fromHome(path, shellQuote)}`;
}
