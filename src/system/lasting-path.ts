import { realpathSync } from 'node:fs';
import { unlessMissing } from './files.ts';

/** Homebrew and pnpm install into a folder named for the version, and keep a link to it that outlasts upgrades. */
export function lastingPath(path: string): string {
  const link = path
    .replace(/\/Cellar\/([^/]+)\/[^/]+/, '/opt/$1')
    .replace(/(\/node_modules)?\/\.pnpm\/[^/]+\/node_modules\//, '/node_modules/');
  return unlessMissing(() => realpathSync(link)) === path ? link : path;
}
