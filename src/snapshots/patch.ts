import { existsSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { emptyTree, git, type Repository, withConfig } from '../git/git.ts';
import { PATCH_FOLDER } from '../git/own-files.ts';
import { lookAt, onDisk, parentsOf, quoted, type RawPath, shown } from '../git/paths.ts';
import type { Change, Status } from '../git/status.ts';
import { hasSecretName, looksSecret } from '../secrets/files.ts';
import { learnProject, learnVariables } from '../secrets/learn.ts';
import { holdsSecret } from '../secrets/text.ts';
import { writeAtomic } from '../system/files.ts';
import type { Project } from './project.ts';
import type { Snapshot } from './store.ts';

const LARGEST_IN_PATCH = 1024 * 1024;
const MOST_ARGUMENTS = 500;

type Patch = { status: Status; bytes: Buffer; leftOut: RawPath[] };

/** The tracked changes that hold no secret. */
export async function makePatch(repo: Repository, status: Status): Promise<Patch> {
  const tracked = status.changes.filter(({ code }) => code !== '??');
  if (tracked.length > 0) {
    learnVariables(repo.env);
    learnProject(repo.top);
  }
  const fit = new Set(tracked.filter((change) => isFit(repo.top, change)).map(({ path }) => path));
  // Removed lines and context can hold a secret too.
  const parts = (await diffs(repo, status.head, fit)).filter(({ text }) => !holdsSecret(text));
  const patched = new Set(parts.map(({ path }) => path));
  return {
    status,
    bytes: Buffer.from(parts.map(({ text }) => text).join(''), 'latin1'),
    leftOut: tracked.map(({ path }) => path).filter((path) => !patched.has(path)),
  };
}

/** Leaves in the project what needs only git to read: the patch, and the status beside it. */
export function writePatch(project: Project, snapshot: Snapshot, { status, bytes, leftOut }: Patch): void {
  const files = patchFiles(project, snapshot.name);
  if (!files || existsSync(files.patch)) return;
  // npm reads no exclusion of git's but .gitignore, and prefers its own file to that.
  for (const file of ['.gitignore', '.npmignore'].map((name) => join(project.top, PATCH_FOLDER, name)))
    if (!existsSync(file)) writeAtomic(file, '*\n', { durable: false });
  writeAtomic(files.status, describe(snapshot, status, leftOut), { durable: false });
  writeAtomic(files.patch, bytes, { durable: false });
}

/** Undefined where a link, which a cloned repository could bring, would lead out of the project. */
export function patchFiles({ top }: Project, name: string): { patch: string; status: string } | undefined {
  const inside = [...parentsOf(PATCH_FOLDER), PATCH_FOLDER].every((path) => lookAt(top, path)?.isDirectory() ?? true);
  const stem = join(top, PATCH_FOLDER, basename(name));
  return inside ? { patch: `${stem}.patch`, status: `${stem}.status.txt` } : undefined;
}

function isFit(top: string, { path, diskMode }: Change): boolean {
  const stats = diskMode === 'absent' ? undefined : lookAt(top, path);
  if (!stats?.isFile()) return !hasSecretName(path);
  return stats.size <= LARGEST_IN_PATCH && !looksSecret(path, readFileSync(onDisk(top, path)));
}

async function diffs(
  repo: Repository,
  head: string | undefined,
  paths: Set<RawPath>,
): Promise<{ path: RawPath; text: string }[]> {
  if (paths.size === 0) return [];
  // Naming them saves git a look at every other file. An argument cannot carry every name, though.
  const nameable = paths.size <= MOST_ARGUMENTS && [...paths].every((path) => /^[ -~]+$/.test(path));
  const only = nameable ? [...paths].map((path) => `:(literal)${path}`) : [];
  // Unlike `git diff`, this ignores the user's prefixes, colours, text conversions and external tools.
  const args = ['diff-index', '--binary', '--ignore-submodules', head ?? (await emptyTree(repo)), '--', ...only];
  const output = await git(withConfig(repo, { 'core.quotePath': 'false' }), args);
  const byHeader = new Map([...paths].map((path) => [`${quoted(`a/${path}`)} ${quoted(`b/${path}`)}`, path]));
  return output.split(/(?<=\n)(?=diff --git )/).flatMap((text) => {
    const path = byHeader.get(inOctal(text.slice('diff --git '.length, text.indexOf('\n'))));
    return path ? [{ path, text }] : [];
  });
}

/** Git writes a tab as `\t`, where `quoted` has `\011`. */
function inOctal(header: string): string {
  const [letters, bytes] = ['abtnvfr"\\', '\x07\b\t\n\v\f\r"\\'];
  return header.replace(/\\([abtnvfr"\\])/g, (_, letter) => quoted(bytes.charAt(letters.indexOf(letter))).slice(1, -1));
}

function describe(
  { name, at, reason, branch, head, skipped }: Snapshot,
  { changes }: Status,
  leftOut: RawPath[],
): string {
  const section = (title: string, lines: string[]): string => `\n${title}:\n${lines.join('\n') || '(none)'}\n`;
  const line = (path: RawPath): string => shown(quoted(path));
  const status = changes.map(({ code, path }) => `${code} ${line(path)}`);
  const untracked = changes.filter(({ code }) => code === '??').map(({ path }) => line(path));
  return [
    `Taken: ${new Date(at).toISOString()}\n`,
    `Reason: ${reason}\n`,
    `Branch: ${branch ?? '(detached)'}\n`,
    `HEAD: ${head ?? '(no commit yet)'}\n`,
    `Restore: overtime-ctl restore ${name}\n`,
    section('Status', status),
    section('Untracked', untracked),
    section('Tracked, but not in the patch', leftOut.map(line)),
    section('Not stored', skipped),
  ].join('');
}
