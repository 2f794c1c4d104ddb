import { join, resolve } from 'node:path';

export function homeDir(env: NodeJS.ProcessEnv = process.env): string {
  return env.HOME || process.getBuiltinModule('node:os').homedir();
}

export function configHome(): string {
  return xdgFolder('XDG_CONFIG_HOME', '.config');
}

/** A file of this package. Every bundle lies directly in dist/. */
export function packageFile(...parts: string[]): string {
  return join(__dirname, __dirname.endsWith('/dist') ? '..' : '../..', ...parts);
}

export function xdgFolder(variable: string, fallback: string, env: NodeJS.ProcessEnv = process.env): string {
  const value = env[variable];
  return value?.[0] === '/' ? resolve(value) : resolve(homeDir(env), fallback);
}
