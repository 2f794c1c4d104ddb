import { execa } from 'execa';
import { configEnv } from '../snapshots/environment.ts';
import { Failure } from '../system/errors.ts';

const MESSAGE = 'overtime blocks pushes in an unattended run. Commit locally; the user will push.';

const SETTINGS = {
  // Only `git push` reads the first key, and only it and `git send-pack` the second. Both die on a bad value
  // before they look at a remote. No URL rewrite does that: `pushurl` and longer prefixes win over one.
  'push.recurseSubmodules': MESSAGE,
  'push.gpgSign': MESSAGE,
  // For programs that ask git where to push and then upload by themselves, such as git-lfs.
  'url.overtime-blocks-pushes://.pushInsteadOf': '',
};

/** The variables to add to `env` so that git refuses to push. Fails if the git found in `dir` would ignore them. */
export async function pushBlockEnv(dir: string, env: NodeJS.ProcessEnv): Promise<Record<string, string>> {
  const first = Number(env.GIT_CONFIG_COUNT || 0);
  if (!Number.isSafeInteger(first) || first < 0) {
    throw new Failure(`GIT_CONFIG_COUNT is ${JSON.stringify(env.GIT_CONFIG_COUNT)}, which is not a count. Unset it.`);
  }
  // Older gits hand only this variable on to a submodule.
  const parameters = Object.entries(SETTINGS).map(([key, value]) => `'${key}=${value}'`);
  const block = {
    ...configEnv(env, SETTINGS),
    GIT_CONFIG_PARAMETERS: [env.GIT_CONFIG_PARAMETERS, ...parameters].join(' ').trim(),
  };
  const options = { cwd: dir, env: { ...env, ...block }, extendEnv: false, reject: false };
  const seen = await execa('git', ['config', '--get', 'push.recurseSubmodules'], options);
  // Without git there is nothing to push with.
  if (seen.stdout === MESSAGE || seen.code === 'ENOENT') return block;
  throw new Failure(`Cannot block pushes: ${seen.stderr || 'this needs git 2.31 or later. Upgrade git.'}`);
}
