import * as v from 'valibot';
import { sandboxGitPaths } from '../git/sandbox.ts';
import type { Job } from '../jobs/job.ts';
import { Failure } from '../system/errors.ts';
import { denialIn } from './denials.ts';
import { extraFolders, prepareGrant } from './folders.ts';
import { prefixFile, readProof, saveProof } from './proof.ts';
import { tryConfinement } from './trial.ts';
import { PINNED, writePrefix } from './write-prefix.ts';

type Variables = Record<string, string>;

const paths = v.fallback(v.array(v.string()), []);
const OwnPaths = v.fallback(v.looseObject({ allowWrite: paths, denyWrite: paths }), { allowWrite: [], denyWrite: [] });

/** What holds for one attempt. */
export type Confinement = {
  /** To be pinned in Claude Code's settings, and put in its environment too. */
  env: Variables;
  /** What to tell the user, if a command's output shows that it was refused a write. */
  explain(output: string, failed: boolean): string | undefined;
};

/**
 * Whether overtime can confine the job's commands. The first answer is recorded and stands: a job that could not be
 * confined runs without, as the user was told, and one that was said to be confined fails rather than run without.
 */
export async function proveConfinement(job: Job, env: NodeJS.ProcessEnv): Promise<boolean> {
  const { confine, sandbox, verify } = job.terms;
  const told = readProof(job.id);
  // Claude Code's sandbox confines the agent's commands itself, but not the check.
  if (!(sandbox ? verify : confine) || told?.holds === false) return false;
  const proof = await tryConfinement(job, env);
  if (!proof.holds && sandbox)
    throw new Failure(`The --verify command cannot be confined (${proof.why}). Leave out --verify or --sandbox.`);
  if (!proof.holds && told)
    throw new Failure(
      `Writes can no longer be confined (${proof.why}), so the run was not started. Mend that, or schedule it again with --no-confine.`,
    );
  if (!told) saveProof(job.id, proof);
  return proof.holds;
}

/** Sets up the confinement of an attempt's commands, unless the job has none or leaves it to Claude Code's sandbox. */
export async function confineRun(job: Job, env: NodeJS.ProcessEnv): Promise<Confinement | undefined> {
  const made = job.terms.sandbox ? undefined : await setUp(job, env);
  const prefix = prefixFile(job.id);
  return made && { ...made, env: { ...made.env, CLAUDE_CODE_SHELL_PREFIX: prefix, OVERTIME_PREFIX: prefix } };
}

/** The `filesystem` setting of Claude Code's sandbox: the session's own, plus git's folder and the caches. */
export async function sandboxPaths(job: Job, env: NodeJS.ProcessEnv): Promise<object> {
  const own = v.parse(OwnPaths, job.setup.launch.sandbox?.filesystem);
  const git = await sandboxGitPaths(job.project, env);
  return {
    ...own,
    allowWrite: [...own.allowWrite, ...git.allowWrite, ...extraFolders(job, env)],
    denyWrite: [...own.denyWrite, ...git.denyWrite],
  };
}

/** How to run a shell command with no more right to write than the job's agent has. `env` is the whole environment. */
export async function confinedCommand(
  job: Job,
  env: Variables,
  command: string,
): Promise<{ file: string; args: string[]; env: Variables }> {
  const made = await setUp(job, env);
  if (!made) return { file: '/bin/sh', args: ['-c', command], env };
  // The prefix runs a command in $SHELL, which may be one of another kind, such as fish.
  return { file: prefixFile(job.id), args: [command], env: { ...env, ...made.env, SHELL: '/bin/sh' } };
}

async function setUp(job: Job, env: NodeJS.ProcessEnv): Promise<Confinement | undefined> {
  if (!(await proveConfinement(job, env))) return undefined;
  const grant = await prepareGrant(job, env);
  writePrefix(prefixFile(job.id), job, env, grant);
  return {
    env: { ...grant.env, ...PINNED },
    explain: (output, failed) => denialIn(output, failed, job.project, grant.folders),
  };
}
