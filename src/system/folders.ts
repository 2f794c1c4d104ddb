import { join, resolve } from 'node:path';

// The paths that hooks need at every step are made without `join`, which Node would first have to compile.

export function homeDir(env: NodeJS.ProcessEnv = process.env): string {
  return env.HOME || process.getBuiltinModule('node:os').homedir();
}

/** units/hook.sh works out the same path. */
export function stateDir(env: NodeJS.ProcessEnv = process.env): string {
  return `${xdg('XDG_STATE_HOME', '.local/state', env)}/overtime`;
}

/** What overtime remembers about one Claude Code session. units/hook.sh tests for files in it. */
export function sessionDir(sessionId: string): string {
  if (!/^[\w-]+$/.test(sessionId)) throw new Error(`Not a session id: ${JSON.stringify(sessionId)}`);
  return `${stateDir()}/sessions/${sessionId}`;
}

export function configHome(): string {
  return xdg('XDG_CONFIG_HOME', '.config');
}

/** A file of this package. Every bundle lies directly in dist/. */
export function packageFile(...parts: string[]): string {
  return join(__dirname, __dirname.endsWith('/dist') ? '..' : '../..', ...parts);
}

function xdg(variable: string, fallback: string, env: NodeJS.ProcessEnv = process.env): string {
  const value = env[variable];
  return value?.[0] === '/' ? resolve(value) : resolve(homeDir(env), fallback);
}
