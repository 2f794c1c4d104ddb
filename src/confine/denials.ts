import { existsSync, realpathSync, statSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { homeDir } from '../system/folders.ts';
import { fromHome, isWithin } from '../system/paths.ts';
import { oneLine, shellQuote } from '../system/text.ts';
import { isWritable } from './folders.ts';

/** How the system's refusal reads, in C, Node, Go, Java and their like. ssh's and databases' own read otherwise. */
const DENIED =
  /(?:: |\] |\(|- )(?:permission denied|operation not permitted|read-only file system)(?! \((?!os error)| for )|AccessDeniedException: /i;
const NEEDS_MORE = /"no new privileges" flag is set|sandbox_apply: Operation not permitted/;
const NAMES = /['"‘`]([^'"‘’`]+)['"’`]|(?<![^\s(=])((?:~|\.\.)?\/[^\s:'"’`,)]+)/g;
const MOST_LINES = 20;

/**
 * If a command's output shows the confinement refusing a write: what to tell the user, with the remedy. The kernel
 * reports nothing, so the sign is a refusal that the files' own permissions do not explain.
 */
export function denialIn(output: string, failed: boolean, cwd: string, folders: string[]): string | undefined {
  if (failed && NEEDS_MORE.test(output))
    return 'A confined command cannot gain privileges or start a sandbox of its own. To allow it, schedule with --no-confine.';
  if (!DENIED.test(output)) return undefined;
  const lines = output
    .split('\n')
    .filter((line) => line.length < 2000 && DENIED.test(line))
    .slice(0, MOST_LINES);
  const pathsIn = (line: string): string[] =>
    Array.from(line.matchAll(NAMES), ([, quoted, bare]) =>
      resolve(cwd, (quoted ?? bare ?? '').replace(/^~(?=\/)/, homeDir())),
    );
  const barred = lines
    .flatMap((line) => pathsIn(line).slice(-1))
    .map(folderOf)
    .find((folder) => isWritable(folder) && !folders.some((granted) => isWithin(folder, granted)));
  if (barred) {
    return `Writes are confined, and ${fromHome(barred)} is outside the project. To allow it, schedule with --writable ${fromHome(barred, shellQuote)}`;
  }
  // Some programs name only the file, without the folder that they were in.
  const unplaced = lines.find((line) => {
    const path = pathsIn(line).at(-1);
    return path && !existsSync(path) && isWritable(folderOf(path));
  });
  if (!failed || !unplaced) return undefined;
  return `Probably a write outside the project: "${oneLine(unplaced, 200)}". To allow it, schedule with --writable and the folder.`;
}

/** The nearest folder that exists, at or above `path`. */
function folderOf(path: string): string {
  return existsSync(path) && statSync(path).isDirectory() ? realpathSync(path) : folderOf(dirname(path));
}
