import { readdirSync } from 'node:fs';
import { execa } from 'execa';
import which from 'which';
import { canLogIn, loginAdvice } from '../../claude/login/auth.ts';
import { proveConfinement } from '../../confine/confine.ts';
import { makeWritableFolders } from '../../confine/folders.ts';
import { pushBlockEnv } from '../../guard/push-block.ts';
import type { Job } from '../../jobs/job.ts';
import { codeOf, Failure, messageOf } from '../../system/errors.ts';
import { oneLine } from '../../system/text.ts';

/**
 * The check before bedtime. It spends no tokens, and means most under the scheduler, which may lack what the terminal
 * has. Throws a Failure with the fix.
 */
export async function preflight(job: Job, env: NodeJS.ProcessEnv): Promise<void> {
  enterProject(job.project);
  // Side by side, since the user is waiting.
  for (const result of await Promise.allSettled([tryLogin(job, env), tryGuards(job, env)]))
    if (result.status === 'rejected') throw result.reason;
}

async function tryLogin({ project, setup: { claude, billing } }: Job, env: NodeJS.ProcessEnv): Promise<void> {
  if (!(await canLogIn(billing, { claude, cwd: project, env }))) throw new Failure(loginAdvice(billing));
}

async function tryGuards(job: Job, env: NodeJS.ProcessEnv): Promise<void> {
  const { project, terms } = job;
  await pushBlockEnv(project, env);
  if (terms.sandbox && process.platform === 'linux') await trySandbox(env);
  makeWritableFolders(terms.writable);
  await proveConfinement(job, env);
}

/** Being installed is not enough: some systems deny bubblewrap its namespaces. */
async function trySandbox(env: NodeJS.ProcessEnv): Promise<void> {
  if (['bwrap', 'socat'].some((tool) => !which.sync(tool, { path: env.PATH, nothrow: true }))) {
    throw new Failure("Claude Code's sandbox needs bubblewrap and socat. Install both, or leave out --sandbox.");
  }
  const options = { env, extendEnv: false, reject: false };
  const { failed, stderr } = await execa('bwrap', ['--ro-bind', '/', '/', '--unshare-net', 'true'], options);
  if (failed)
    throw new Failure(
      `The sandbox cannot start (${oneLine(stderr, 200)}). Allow bwrap user namespaces, or leave out --sandbox.`,
    );
}

function enterProject(project: string): void {
  try {
    readdirSync(project);
  } catch (error) {
    const privacy = process.platform === 'darwin' && codeOf(error) === 'EPERM';
    throw new Failure(
      privacy
        ? `macOS keeps background jobs out of ${project}. Move the project out of Documents, Desktop, Downloads and iCloud Drive, or allow your terminal in under System Settings > Privacy & Security and run: overtime-ctl config set scheduler portable`
        : `A background job cannot enter ${project}: ${messageOf(error)}`,
    );
  }
}
