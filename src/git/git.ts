import { existsSync, realpathSync } from 'node:fs';
import { join, relative, resolve } from 'node:path';
import { Readable } from 'node:stream';
import { execa } from 'execa';
import { Failure } from '../system/errors.ts';
import { unlessMissing } from '../system/files.ts';
import { homeDir } from '../system/folders.ts';
import { isWithin } from '../system/paths.ts';
import { configEnv, gitEnv } from './environment.ts';
import { type RawPath, shown } from './paths.ts';

/** One work tree. `commonDir` differs from `gitDir` in a linked one. */
export type Repository = { top: string; gitDir: string; commonDir: string; env: NodeJS.ProcessEnv };

/** Where git runs. */
export type Place = Pick<Repository, 'top' | 'env'>;

/**
 * The work tree that is the project of a session in `dir`. One that holds the home folder, as for dotfiles, is not;
 * nor is one that ignores `dir`.
 */
export async function locate(dir: string, env: NodeJS.ProcessEnv = process.env): Promise<Repository | undefined> {
  const repo = await workTreeAround(dir, env);
  if (!repo || isHomeOrAbove(repo.top, env)) return undefined;
  const inside = relative(repo.top, realPath(dir));
  const ignored = inside !== '' && (await ask(repo, ['check-ignore', '--quiet', '--', `./${inside}`])) !== undefined;
  return ignored ? undefined : repo;
}

export function isHomeOrAbove(dir: string, env: NodeJS.ProcessEnv = process.env): boolean {
  return isWithin(realPath(homeDir(env)), realPath(dir));
}

/** With links resolved, and in the file system's own spelling. */
export function realPath(path: string): string {
  return unlessMissing(() => realpathSync.native(path)) ?? path;
}

/** Undefined if git finds none there, or is not installed. */
export async function workTreeAround(dir: string, env: NodeJS.ProcessEnv): Promise<Repository | undefined> {
  const place = { top: dir, env: gitEnv(env) };
  // All three in git's spelling, so that they compare. On macOS `dir` may differ from it in case or in accents' form.
  const paths = ['--path-format=absolute', '--show-toplevel', '--absolute-git-dir', '--git-common-dir'];
  const answer = await ask(place, ['rev-parse', ...paths]);
  // Before 2.31, git echoes the first option and gives a relative path.
  const [top, gitDir, commonDir] = answer?.split('\n').slice(-3) ?? [];
  if (!top || !gitDir || !commonDir) return undefined;
  return { top, gitDir, commonDir: resolve(dir, commonDir), env: place.env };
}

/** The submodule or nested repository at `path`, if one is checked out there. */
export async function locateNested(outer: Repository, path: RawPath): Promise<Repository | undefined> {
  const dir = join(outer.top, shown(path));
  const inner = existsSync(join(dir, '.git')) ? await locate(dir, outer.env) : undefined;
  return inner?.top === dir ? inner : undefined;
}

/** Runs git and returns its output. Strings in and out hold one character per byte, as a `RawPath` does. */
export async function git(place: Place, args: string[], input: Input = ''): Promise<string> {
  const result = await run(place, args, input);
  if (!result.failed) return result.stdout;
  const cause = shown(result.stderr ?? '').trim() || result.shortMessage;
  throw new Failure(`git ${args[0]} failed in ${place.top}: ${cause}`);
}

/** For a question that git answers with a line of text, or by failing. */
export async function ask(place: Place, args: string[]): Promise<string | undefined> {
  const result = await run(place, args, '');
  return result.failed ? undefined : shown(result.stdout).replace(/\n$/, '');
}

/** What a first commit is compared with. Its id depends on the repository's hash function. */
export async function emptyTree(repo: Repository): Promise<string> {
  return (await git(repo, ['hash-object', '-t', 'tree', '--stdin'])).trim();
}

export function withConfig(repo: Repository, settings: Record<string, string>): Repository {
  return { ...repo, env: { ...repo.env, ...configEnv(repo.env, settings) } };
}

/** The fields of output made with `-z`. */
export function splitZ(output: string): string[] {
  return output.split('\0').slice(0, -1);
}

export function joinZ(fields: string[]): string {
  return fields.map((field) => `${field}\0`).join('');
}

type Input = string | Buffer | Readable;
type Outcome = { failed: boolean; stdout: string; stderr?: string; shortMessage?: string };

function run({ top, env }: Place, args: string[], input: Input): Promise<Outcome> {
  return execa('git', args, {
    cwd: top,
    // Without this, `git status` rewrites the index, and the user's own commands can trip over its lock.
    env: { ...env, GIT_OPTIONAL_LOCKS: '0' },
    extendEnv: false,
    ...(input instanceof Readable || input.length > 0
      ? { input: typeof input === 'string' ? Buffer.from(input, 'latin1') : input }
      : { stdin: 'ignore' as const }),
    encoding: 'latin1',
    maxBuffer: 500_000_000,
    stripFinalNewline: false,
    reject: false,
  });
}
