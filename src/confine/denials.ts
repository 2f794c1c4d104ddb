import { existsSync, realpathSync, statSync } from 'node:fs';
import { dirname, join, relative, resolve } from 'node:path';
import { fromHome, isWithin } from '../system/paths.ts';
import { oneLine, shellQuote } from '../system/text.ts';
import { isWritable } from './folders.ts';

/** How the system's refusal reads, in C, Node, Go, Java and their like. ssh's and databases' own read otherwise. */
const DENIED =
  /(?:: |\] |\(|- )(?:permission denied|operation not permitted|read-only file system)(?! \((?!os error)| for )|AccessDeniedException: /i;
const NEEDS_MORE = /"no new privileges" flag is set|sandbox_apply: Operation not permitted/;
/** A quoted name, or a bare path, which may hold spaces and so is taken up to the next colon. */
const NAMES = /(?<![^\s(=:])(?:['"‘`](.+?)['"’`](?![^\s:,.)])|(?=([\w.-]*\/[^:]+)))/g;
const MOST_LINES = 20;

/**
 * If a command's output shows the confinement refusing a write: the remedy, to tell the user. The kernel reports
 * nothing, so the sign is a refusal that the files' own permissions do not explain.
 */
export function denialIn(output: string, failed: boolean, cwd: string, folders: string[]): string | undefined {
  if (failed && NEEDS_MORE.test(output))
    return '--no-confine would let it gain privileges or start a sandbox of its own.';
  if (!DENIED.test(output)) return undefined;
  const named = output
    .split('\n')
    .filter((line) => line.length < 2000 && DENIED.test(line))
    .slice(0, MOST_LINES)
    .flatMap((line) => namesIn(line).map((name) => ({ line, path: resolve(cwd, name) })))
    .map((one) => ({ ...one, folder: folderOf(one.path) }))
    .filter(({ folder }) => isWritable(folder));

  const barred = named.find(({ folder }) => !folders.some((granted) => isWithin(realpathSync(folder), granted)));
  if (barred) {
    const { line, path, folder } = barred;
    // A folder that the command wanted to make is a narrower grant than its parent.
    const [missing = '', ...below] = existsSync(path) ? [] : relative(folder, path).split('/');
    const wanted = join(realpathSync(folder), below.length > 0 || /mkdir|create directory/.test(line) ? missing : '');
    return `--writable ${fromHome(wanted, shellQuote)} would allow this write outside the project.`;
  }
  // Some programs name only the file, without the folder that they were in.
  const unplaced = failed && named.find(({ path }) => !existsSync(path));
  if (!unplaced) return undefined;
  return `--writable with its folder may allow what looks like a write outside the project: ${oneLine(unplaced.line, 200)}`;
}

/** The last first, since that is where a copy or move was going. The program's own name is left out. */
function namesIn(line: string): string[] {
  const message = line.replace(/^\S+: (?=.*: )/, '');
  return Array.from(message.matchAll(NAMES), ([, quoted, bare]) => quoted ?? bare ?? '').reverse();
}

/** The nearest folder that exists, at or above `path`. */
function folderOf(path: string): string {
  return existsSync(path) && statSync(path).isDirectory() ? path : folderOf(dirname(path));
}
