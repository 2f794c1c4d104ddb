import { join } from 'node:path';
import { homeDir } from './folders.ts';

/** Whether `path` is `folder` or lies below it. */
export function isWithin(path: string, folder: string): boolean {
  return path === folder || path.startsWith(folder === '/' ? folder : `${folder}/`);
}

/** `~/app` for a path in the home folder. */
export function fromHome(path: string, quote: (part: string) => string = String): string {
  const home = join(homeDir(), '/');
  return home !== '/' && path.startsWith(home) ? `~/${quote(path.slice(home.length))}` : quote(path);
}
