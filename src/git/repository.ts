import { ask, locate, type Repository } from './git.ts';
import { type RawPath, shown } from './paths.ts';
import { readStatus } from './status.ts';

export type Uncommitted = { status: string; path: string };
type Position = { top: string; branch?: string; head?: string };

/** Undefined outside git. There is no branch on a detached HEAD, and no head before the first commit. */
export async function inspect(dir: string, env?: NodeJS.ProcessEnv): Promise<Position | undefined> {
  const repo = await locate(dir, env);
  if (!repo) return undefined;
  const [ref, head] = await Promise.all([ask(repo, ['symbolic-ref', '--quiet', 'HEAD']), headOf(repo)]);
  return { top: repo.top, branch: ref?.replace(/^refs\/heads\//, ''), head };
}

/** As `git status --porcelain` lists them, with paths from the top of the work tree. */
export async function uncommitted(dir: string, env?: NodeJS.ProcessEnv): Promise<Uncommitted[]> {
  const repo = await locate(dir, env);
  return repo ? listed(await readStatus(repo)) : [];
}

export function listed({ changes }: { changes: { code: string; path: RawPath }[] }): Uncommitted[] {
  return changes.map(({ code, path }) => ({ status: code, path: shown(path) }));
}

export function headOf(repo: Repository): Promise<string | undefined> {
  return ask(repo, ['rev-parse', '--quiet', '--verify', 'HEAD']);
}
