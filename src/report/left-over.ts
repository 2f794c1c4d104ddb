import { git } from '../git/git.ts';
import type { FileChange } from '../git/history.ts';
import { type RawPath, shown } from '../git/paths.ts';
import { learnSecretsOf } from '../jobs/blanking.ts';
import type { Job } from '../jobs/job.ts';
import { hasSecretName } from '../secrets/files.ts';
import { redact } from '../secrets/redact.ts';
import { toTree } from '../snapshots/store/names.ts';
import { findSnapshot, storeOf } from '../snapshots/store.ts';
import { parseRaw } from '../undo/graph.ts';
import { changeOf, type FileMove, isPlainFile, type Move, netFiles, readMoves } from '../undo/moves.ts';
import { projectOf } from '../undo/same-project.ts';

/** `withheld` says why there are no hunks. */
export type LeftOver = FileChange & { change: ReturnType<typeof changeOf>; hunks: string; withheld?: string };

const MOST_FILES = 500;

/** The files that the attempts changed and left uncommitted. Outside git, that is all of them. */
export function leftOverFiles(attempts: Move[]): FileMove[] {
  const last = attempts.findLast(({ open }) => !open)?.to;
  const pending = last && new Set(last.uncommitted);
  return netFiles(attempts).filter((file) => isPlainFile(file) && !file.ignored && (pending?.has(file.path) ?? true));
}

/** How the job changed those files. Taken from its snapshots, so that the user's edits since do not show. */
export async function readLeftOver(job: Job): Promise<LeftOver[]> {
  learnSecretsOf(job);
  const attempts = (readMoves(job.id) ?? []).filter(({ by, open }) => by === 'attempt' && !open);
  const files = leftOverFiles(attempts);
  const wanted = files.filter(({ path }) => !hasSecretName(shown(path))).slice(0, MOST_FILES);
  const patches = wanted.length > 0 ? await patchesOf(job, attempts, wanted) : new Map<RawPath, string>();
  return files.map((file) => {
    const known = { path: shown(file.path), change: changeOf(file), hunks: '' };
    if (hasSecretName(known.path)) return { ...known, withheld: 'Not shown, as it may hold secrets.' };
    const parts = namesOf(file).flatMap((name) => patches.get(name) ?? []);
    if (parts.length === 0) return { ...known, withheld: 'No diff is at hand.' };
    if (parts.some((part) => /^Binary files /m.test(part))) return { ...known, withheld: 'Binary, or over 1 MB.' };
    const hunks = shown(parts.flatMap((part) => /^@@ .*/ms.exec(part)?.[0].trimEnd() ?? []).join('\n'));
    const lines = (mark: RegExp): number => hunks.match(mark)?.length ?? 0;
    return { ...known, added: lines(/^\+/gm), removed: lines(/^-/gm), hunks: redact(hunks) };
  });
}

export function describeLeftOver(files: LeftOver[]): string {
  const sides = ({ path, change }: LeftOver): string =>
    `--- ${change === 'added' ? '/dev/null' : `a/${path}`}\n+++ ${change === 'removed' ? '/dev/null' : `b/${path}`}`;
  const parts = files.map((file) => `${sides(file)}\n${file.withheld ?? file.hunks}`);
  return parts.join('\n') || 'The job left nothing uncommitted.';
}

/** By name in the store. */
async function patchesOf(job: Job, attempts: Move[], files: FileMove[]): Promise<Map<RawPath, string>> {
  const project = projectOf(job);
  const [from, to] = [attempts[0]?.before, attempts.at(-1)?.after].map((name) => findSnapshot(project, name ?? ''));
  if (!from || !to) return new Map();
  const paths = files.flatMap(namesOf).map((name) => `:(literal)${shown(name)}`);
  const diff = ['-c', 'core.bigFileThreshold=1m', 'diff-tree', '-r', '-z', '--raw', '--patch'];
  const output = await git(storeOf(project), [...diff, from.tree, to.tree, '--', ...paths]);
  const border = output.indexOf('\0\0') + 1;
  const byHeader = new Map<string, string>();
  for (const part of output.slice(border + 1).split(/^(?=diff --git )/m)) {
    // A file that became a link is printed twice, and is the link now.
    byHeader.set(part.slice(0, part.indexOf('\n')), part);
  }
  const parts = [...byHeader.values()];
  return new Map([...parseRaw(output.slice(0, border)).keys()].map((name, index) => [name, parts[index] ?? '']));
}

/** Two, if its permissions changed. */
function namesOf({ path, from, to }: FileMove): RawPath[] {
  return [...new Set([from, to].flatMap((item) => (item ? `files/${toTree(path, item).name}` : [])))];
}
