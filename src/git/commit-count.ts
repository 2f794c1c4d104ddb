import { gitEnv } from './environment.ts';

/** How many commits follow `base`. For hooks that run per tool call, which cannot afford execa. */
export function commitsSinceSync(top: string, base: string | undefined, env: NodeJS.ProcessEnv = process.env): number {
  const { spawnSync } = process.getBuiltinModule('node:child_process');
  const args = ['rev-list', '--count', '--end-of-options', base ? `${base}..HEAD` : 'HEAD', '--'];
  return Number(spawnSync('git', args, { cwd: top, env: gitEnv(env), encoding: 'utf8' }).stdout) || 0;
}
