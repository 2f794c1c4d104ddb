import { lookAt, type RawPath } from './paths.ts';

/**
 * Claude Code's Linux sandbox stops a command from creating these in the session's folder by mounting /dev/null on
 * each one that is missing. `git add -A` fails on such a device.
 */
export const PLACEHOLDERS = [
  ...['.bash_profile', '.bashrc', '.profile', '.zprofile', '.zshrc'],
  ...['.gitconfig', '.gitmodules', '.idea', '.mcp.json', '.ripgreprc', '.vscode'],
  ...['agents', 'commands', 'hooks', 'output-styles', 'routines', 'skills', 'workflows'].map(inClaude),
  ...['launch.json', 'loop.md', 'scheduled_tasks.json', 'settings.json', 'settings.local.json'].map(inClaude),
];

export function isPlaceholder(top: string, path: RawPath): boolean {
  return PLACEHOLDERS.some((name) => path === name || path.endsWith(`/${name}`)) && isMountPoint(top, path);
}

/** From outside the sandbox, a placeholder is an empty, read-only file. */
export function isMountPoint(folder: string, path: RawPath): boolean {
  const stats = lookAt(folder, path);
  return stats?.isFile() === true && stats.size === 0 && (stats.mode & 0o222) === 0;
}

function inClaude(name: string): string {
  return `.claude/${name}`;
}
