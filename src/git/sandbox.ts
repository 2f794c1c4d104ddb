import { existsSync, realpathSync, rmSync } from 'node:fs';
import { join, relative, resolve } from 'node:path';
import { readText, writeAtomic } from '../system/files.ts';
import { homeDir } from '../system/folders.ts';
import { configEnv } from './environment.ts';
import { ask, locate, type Repository } from './git.ts';
import { lookAt } from './paths.ts';
import { isMountPoint, PLACEHOLDERS } from './placeholders.ts';

/**
 * Variables for a sandboxed Claude Code started in `dir`, under which git overlooks the sandbox's placeholders.
 * Add them to `env`. They name a file in `scratchDir`, which the sandbox must be able to read.
 */
export async function sandboxGitEnv(
  dir: string,
  scratchDir: string,
  env: NodeJS.ProcessEnv = process.env,
): Promise<Record<string, string>> {
  const repo = await locate(dir, env);
  if (!repo) return {};
  const start = relative(repo.top, realpathSync(dir));
  // A file that really exists gets no placeholder, and must stay addable.
  const patterns = PLACEHOLDERS.filter((name) => !lookAt(dir, name) || isMountPoint(dir, name)).map((name) => {
    return join('/', start, name).replace(/[\\*?[]/g, '\\$&');
  });
  // Git reads one such file, so ours has to carry the user's patterns too.
  const file = join(scratchDir, 'sandbox.gitignore');
  writeAtomic(file, `${readText(await globalExcludes(repo)) ?? ''}\n${patterns.join('\n')}\n`);
  return configEnv(env, { 'core.excludesFile': file });
}

/** The sandbox's `filesystem` setting. Without it, a session started below the top of its work tree cannot commit. */
export async function sandboxGitPaths(
  dir: string,
  env?: NodeJS.ProcessEnv,
): Promise<{ allowWrite: string[]; denyWrite: string[] }> {
  const repo = await locate(dir, env);
  if (!repo || repo.top === realpathSync(dir)) return { allowWrite: [], denyWrite: [] };
  // Whatever can make git run a program outside the sandbox later stays read-only.
  const denyWrite = ['config', 'config.worktree', 'hooks', 'modules'].map((name) => join(repo.commonDir, name));
  return { allowWrite: [repo.commonDir], denyWrite: denyWrite.filter((path) => existsSync(path)) };
}

/** For after a sandboxed Claude Code was killed mid-command. The config.lock that it leaves blocks `git config`. */
export async function removeSandboxLeftovers(dir: string, env?: NodeJS.ProcessEnv): Promise<void> {
  for (const name of PLACEHOLDERS) if (isMountPoint(dir, name)) rmSync(join(dir, name));
  const repo = await locate(dir, env);
  if (repo && isMountPoint(repo.commonDir, 'config.lock')) rmSync(join(repo.commonDir, 'config.lock'));
}

async function globalExcludes(repo: Repository): Promise<string> {
  const { XDG_CONFIG_HOME, HOME = homeDir() } = repo.env;
  const configured = await ask(repo, ['config', '--path', 'core.excludesFile']);
  return configured ? resolve(repo.top, configured) : join(XDG_CONFIG_HOME || join(HOME, '.config'), 'git/ignore');
}
