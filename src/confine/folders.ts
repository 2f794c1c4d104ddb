import { accessSync, constants, lstatSync, realpathSync, rmSync, statSync, symlinkSync } from 'node:fs';
import { basename, dirname, isAbsolute, join } from 'node:path';
import { claudeDir } from '../claude/config/folders.ts';
import { locate } from '../git/git.ts';
import type { Job } from '../jobs/job.ts';
import { canKeep, keepOriginal } from '../jobs/originals.ts';
import { stateDir } from '../state/paths.ts';
import { codeOf, Failure } from '../system/errors.ts';
import { listDir, makePrivateDir } from '../system/files.ts';
import { configHome, homeDir } from '../system/folders.ts';
import { isWithin } from '../system/paths.ts';
import { cacheFolders, exposedFiles } from './caches.ts';
import { mirrorGnupg } from './gnupg.ts';
import { variablesIn } from './variables.ts';

type Variables = Record<string, string>;

/** Where a job's commands may write. `env` is for Claude Code and all that it starts, `exports` for commands alone. */
export type Grant = { folders: string[]; env: Variables; exports: Variables };

const DEVICES = ['/dev', '/proc'];
/** In the runtime folder: systemd's units, and mounts of the user's documents. */
const RUNTIME_KEPT = /^(systemd|gvfs|doc|kio-fuse.*)$/;

/** Works out the grant, and makes the folders in it that a confined command could not. */
export async function prepareGrant(job: Job, env: NodeJS.ProcessEnv): Promise<Grant> {
  const { all, users } = variablesIn(job.project, env);
  const repo = job.tree.git ? await locate(job.project, env) : undefined;
  const work = existing([job.tree.top, repo?.commonDir, ...job.setup.addedDirs]);
  const temporary = temporaryFolders(users);
  const own = ownFolder(job.id);
  const runtime = runtimeFolder(join(own, 'run'), users.XDG_RUNTIME_DIR);

  const granted = (path: string): boolean =>
    existing([path]).some((real) => [...work, ...temporary].some((folder) => isWithin(real, folder)));
  // Claude Code notes each command's folder in the second, and zsh writes here-documents to the third.
  const usual = { TMPDIR: all.TMPDIR, CLAUDE_CODE_TMPDIR: all.CLAUDE_CODE_TMPDIR, TMPPREFIX: undefined };
  const moved = Object.entries(usual)
    .filter(([, path]) => !granted(path || '/tmp'))
    .map(([name]) => [name, join(own, name === 'TMPPREFIX' ? 'zsh' : '')]);

  const folders = [...work, ...extraFolders(job, env), ...existing([...DEVICES, own]), ...runtime.folders];
  const gnupg = await gnupgFolder(join(own, 'gnupg'), folders, users);
  return {
    folders: [...new Set([...folders, ...gnupg.folders])],
    env: Object.fromEntries(moved),
    exports: { ...runtime.exports, ...gnupg.exports },
  };
}

async function gnupgFolder(own: string, granted: string[], env: NodeJS.ProcessEnv): Promise<Omit<Grant, 'env'>> {
  const [real] = existing([env.GNUPGHOME || join(homeDir(), '.gnupg')]);
  if (real && granted.some((folder) => isWithin(real, folder))) return { folders: [], exports: {} };
  // Without keys, gpg still needs a home to verify a download in.
  if (!real) makePrivateDir(own);
  const sockets = real && (await mirrorGnupg(real, own, env).catch(rethrowUnlessBarred));
  return { folders: existing([sockets]), exports: { GNUPGHOME: own } };
}

/** The user's `--writable` folders and the tool caches, made if they are missing, and the temporary folders. */
export function extraFolders({ project, terms }: Job, env: NodeJS.ProcessEnv): string[] {
  const { users } = variablesIn(project, env);
  const caches = cacheFolders(users);
  makeWritableFolders(terms.writable);
  for (const { path, wanted } of caches) if (wanted) unlessBarred(() => makePrivateDir(path));
  return [...existing(terms.writable), ...shareable(caches.map(({ path }) => path)), ...temporaryFolders(users)];
}

/** Before an attempt. No snapshot holds them, and they cannot be rebuilt. */
export function keepToolSettings({ id, project }: Job, env: NodeJS.ProcessEnv): void {
  for (const file of exposedFiles(variablesIn(project, env).users).filter(canKeep)) keepOriginal(id, file);
}

/** Only a folder that exists can be granted. */
export function makeWritableFolders(paths: string[]): void {
  for (const path of paths) {
    unlessBarred(() => makePrivateDir(path));
    if (existing([path]).length === 0)
      throw new Failure(
        `${path} is not a folder, and cannot be made one. Give --writable a folder that you can write to.`,
      );
  }
}

export function removeOwnFolder(id: string): void {
  unlessBarred(() => rmSync(ownPath(id), { recursive: true, force: true }));
}

/** Whether this process, which is not confined, may write there. */
export function isWritable(path: string): boolean {
  return (
    unlessBarred(() => {
      accessSync(path, constants.W_OK);
      return true;
    }) ?? false
  );
}

/** Landlock makes no exceptions, so a folder that holds the user's files, or what governs the run, is not granted. */
function shareable(paths: (string | undefined)[]): string[] {
  const kept = existing([homeDir(), stateDir(), configHome(), claudeDir()]);
  return existing(paths).filter((folder) => !kept.some((keep) => isWithin(keep, folder)));
}

/** Commands get a runtime folder of their own, with a link to all that the real one holds but overtime's secrets. */
function runtimeFolder(own: string, path: string | undefined): Pick<Grant, 'folders' | 'exports'> {
  const [real] = shareable([path]);
  if (!real) return { folders: [], exports: {} };
  makePrivateDir(own);
  const entries = (unlessBarred(() => listDir(real)) ?? [])
    .filter((name) => !name.startsWith('overtime'))
    .map((name) => join(real, name));
  for (const entry of entries) unlessBarred(() => symlinkSync(entry, join(own, basename(entry))));
  const open = entries.filter((entry) => !RUNTIME_KEPT.test(basename(entry)));
  return { folders: existing(open).filter((entry) => dirname(entry) === real), exports: { XDG_RUNTIME_DIR: own } };
}

/** The path is short, because a socket's may be no longer than about 100 bytes. */
function ownPath(id: string): string {
  return `/tmp/overtime-${id}`;
}

function ownFolder(id: string): string {
  const path = ownPath(id);
  makePrivateDir(path);
  const stats = lstatSync(path);
  if (!stats.isDirectory() || stats.uid !== process.getuid?.())
    throw new Failure(`${path} is not this job's own folder. Remove it, and schedule the job again.`);
  return realpathSync(path);
}

function temporaryFolders({ TMPDIR = '', CLAUDE_CODE_TMPDIR }: NodeJS.ProcessEnv): string[] {
  // On macOS the compilers' caches lie beside the user's temporary folder.
  const beside = /^(\/private)?\/var\/folders\/.*\/T\/?$/.test(TMPDIR) ? join(TMPDIR, '../C') : undefined;
  return shareable(['/tmp', '/var/tmp', TMPDIR, CLAUDE_CODE_TMPDIR, beside]);
}

/** The real paths of those that are folders. */
function existing(paths: (string | undefined)[]): string[] {
  return paths.flatMap((path) => {
    const real = path && isAbsolute(path) && unlessBarred(() => statSync(path).isDirectory() && realpathSync(path));
    return real ? [real] : [];
  });
}

/** A folder that this process cannot reach or make would be of no use to a command either. */
function unlessBarred<T>(act: () => T): T | undefined {
  try {
    return act();
  } catch (error) {
    return rethrowUnlessBarred(error);
  }
}

function rethrowUnlessBarred(error: unknown): undefined {
  if (!codeOf(error)) throw error;
  return undefined;
}
