import { join } from 'node:path';
import { homeDir } from './folders.ts';

/** Whether `path` is `folder` or lies below it. */
export function isWithin(path: string, folder: string): boolean {
  return path === folder || path.startsWith(folder === '/' ? folder : `${folder}/`);
}

/** Whether a session's folder is in a work tree. On macOS Claude Code composes accents, and git may not. */
export function isInTree(cwd: string, top: string, platform = process.platform): boolean {
  return platform === 'darwin' ? isWithin(cwd.normalize(), top.normalize()) : isWithin(cwd, top);
}

/** `~/app` for a path in the home folder. */
export function fromHome(path: string, quote: (part: string) => string = String): string {
  const home = join(homeDir(), '/');
  return home !== '/' && path.startsWith(home) ? `~/${quote(path.slice(home.length))}` : quote(path);
}
