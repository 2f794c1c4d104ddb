import { ask, locate, locateNested, type Repository } from './git.ts';
import { type RawPath, shown } from './paths.ts';
import { digest, scan } from './scan.ts';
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

/** Changes when HEAD or any content that is not ignored does. A huge file is judged by its size and time. */
export async function fingerprint(dir: string, env?: NodeJS.ProcessEnv): Promise<string | undefined> {
  return fingerprintOf(await locate(dir, env));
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

async function fingerprintOf(repo: Repository | undefined): Promise<string | undefined> {
  if (!repo) return undefined;
  const found = await scan(repo);
  const rest: string[] = [];
  for (const { path, why, stamp } of found.skipped) {
    rest.push(`${path} ${why === 'another repository' ? await fingerprintOf(await locateNested(repo, path)) : stamp}`);
  }
  return digest(found, rest.sort());
}
