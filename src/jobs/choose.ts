import { existsSync, statSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { Failure } from '../system/errors.ts';
import { readText, unlessMissing } from '../system/files.ts';
import { isInTree } from '../system/paths.ts';
import { allEntries, type Entry, findEntry } from './store.ts';

/** The job that was named; else the latest of this repository, or of any. */
export function chosenEntry(prefix: string | undefined, cwd: string): Entry {
  if (prefix !== undefined) return findEntry(prefix);
  const all = allEntries();
  const entry = latestAround(cwd, all) ?? latestIn(all);
  if (!entry) throw new Failure('There are no jobs yet. /overtime schedules one.');
  return entry;
}

export function latestAround(cwd: string, entries: Entry[]): Entry | undefined {
  return latestIn(entries.filter(({ job }) => job && isAround(cwd, job.tree.top)));
}

/** False for a job that was cancelled or replaced before it did anything. */
export function isNews({ job, state }: Entry): boolean {
  return job?.run !== undefined || (state !== 'cancelled' && state !== 'superseded');
}

/** Whether `cwd` lies in the project at `top`, or in another work tree of its repository. */
export function isAround(cwd: string, top: string): boolean {
  const home = mainTreeOf(top);
  if (isInTree(cwd, top) || isInTree(cwd, home)) return true;
  let folder = cwd;
  while (folder !== dirname(folder) && !existsSync(join(folder, '.git'))) folder = dirname(folder);
  return mainTreeOf(folder) === home;
}

/** The newest, but a task that still waits its turn does not hide the one at work or just ended. */
function latestIn(entries: Entry[]): Entry | undefined {
  const news = entries.filter(isNews);
  const running = news.findLast(({ state }) => state === 'running');
  return running ?? news.findLast(({ state }) => state !== 'queued') ?? news[0] ?? entries.at(-1);
}

/** Read from the files, as a session's start cannot afford a git for each job. A work tree may have been removed. */
function mainTreeOf(top: string): string {
  const link = join(top, '.git');
  const pointer = unlessMissing(() => statSync(link))?.isFile() ? readText(link) : undefined;
  const shared = /^gitdir: (.+?)(?:\/\.git)?\/worktrees\/[^/]+$/s.exec(pointer?.trimEnd() ?? '')?.[1];
  return shared ? resolve(top, shared) : top.replace(/\/\.claude\/worktrees\/.*/s, '');
}
