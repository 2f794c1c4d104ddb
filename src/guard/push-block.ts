import { resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { execa } from 'execa';
import { configEnv } from '../git/environment.ts';
import { Failure } from '../system/errors.ts';
import { homeDir, packageFile } from '../system/folders.ts';
import { realPath } from './paths.ts';
import { tempFolders } from './places.ts';

const MESSAGE = 'overtime blocks pushes in an unattended run. Commit locally; the user will push.';

const SETTINGS = {
  // Only `git push` reads the first key, and only it and `git send-pack` the second. Both die on a bad value
  // before they look at a remote. No URL rewrite does that: `pushurl` and longer prefixes win over one.
  'push.recurseSubmodules': MESSAGE,
  'push.gpgSign': MESSAGE,
  // For programs that ask git where to push and then upload by themselves, such as git-lfs.
  'url.overtime-blocks-pushes://.pushInsteadOf': '',
};

/** The variables to add to `env` so that git pushes only to scratch repositories. Fails if the git found in `dir` would ignore them. */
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
  if (seen.code === 'ENOENT') return block;
  if (seen.stdout === MESSAGE)
    return { ...block, ...(await gateEnv(dir, env)), OVERTIME_PUSH_BLOCK: parameters.join(' ') };
  throw new Failure(`Cannot block pushes: ${seen.stderr || 'this needs git 2.31 or later. Upgrade git.'}`);
}

/** For units/push-gate, which lets a test suite push to a repository in a temporary folder that is not the user's. */
async function gateEnv(dir: string, env: NodeJS.ProcessEnv): Promise<Record<string, string>> {
  const git = async (...args: string[]): Promise<string> =>
    (await execa('git', args, { cwd: dir, env, extendEnv: false, reject: false })).stdout;
  const [top, common, ...listings] = await Promise.all([
    git('rev-parse', '--show-toplevel'),
    git('rev-parse', '--git-common-dir'),
    git('remote', '-v'),
    git('submodule', '--quiet', 'foreach', '--recursive', 'git remote -v'),
  ]);
  const home = env.HOME ?? homeDir();
  const remotes = Array.from(listings.join('\n').matchAll(/\t(.+) \((?:fetch|push)\)/g), ([, url = '']) =>
    resolve(top || dir, url.startsWith('file:///') ? fileURLToPath(url) : url.replace(/^~(?=\/)/, home)),
  );
  // git finds `shop.git` when it is asked for `shop`.
  const kept = [home, top || dir, resolve(dir, common), ...remotes.flatMap((path) => [path, `${path}.git`])];
  const lines = (paths: string[]): string => [...new Set(paths.map(realPath))].join('\n');
  return {
    PATH: `${packageFile('units/push-gate')}:${env.PATH ?? '/usr/bin:/bin'}`,
    OVERTIME_SCRATCH: lines(tempFolders({ env })),
    OVERTIME_KEPT: lines(kept),
  };
}
