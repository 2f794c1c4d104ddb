import { readdirSync } from 'node:fs';
import type { Manifest } from './commits.ts';
import { git, type Repository, splitZ } from './git.ts';
import { lookAt, onDisk, parentsOf, type RawPath } from './paths.ts';
import { type Entry, entry, SUBMODULE } from './status.ts';

type Difference = { path: RawPath; from?: Entry; to?: Entry };
export type Plan = { remove: RawPath[]; write: (Entry & { path: RawPath })[] };

export async function differences(repo: Repository, from: string, to: string): Promise<Difference[]> {
  const output = await git(repo, ['diff-tree', '-r', '-z', '--ignore-submodules=none', from, to, '--']);
  return [...output.matchAll(/:(\d+) (\d+) (\w+) (\w+) \w+\0([^\0]+)\0/g)].map(
    ([, fromMode, toMode, fromOid, toOid, path = '']) => ({
      path,
      from: entry(fromMode, fromOid),
      to: entry(toMode, toOid),
    }),
  );
}

/** What to do to the files. Whatever the snapshot did not look at stays as it is, and so do submodules. */
export function planRestore(changes: Difference[], manifest: Manifest): Plan {
  const unseen = new Set(manifest.unseen);
  const verbatim = new Map(manifest.verbatim);
  const plan: Plan = { remove: [], write: [] };
  for (const { path, from, to } of changes) {
    if (to && to.mode !== SUBMODULE) {
      if (verbatim.has(path) || !unseen.has(path)) plan.write.push({ path, ...to });
    } else if (from && from.mode !== SUBMODULE && !isUnder(path, unseen)) plan.remove.push(path);
  }
  return plan;
}

/** Files that the plan would replace although `git status` does not watch them: ignored, or marked as unchanged. */
export async function overlooked(repo: Repository, plan: Plan): Promise<RawPath[]> {
  const listed = splitZ(await git(repo, ['ls-files', '-v', '-z']));
  const watched = new Set(listed.filter((line) => /^[HM]/.test(line)).map((line) => line.slice(2)));
  return touched(plan).filter((path) => {
    return !watched.has(path) && !blockingParent(repo.top, path) && lookAt(repo.top, path)?.isDirectory() === false;
  });
}

/** What the plan would destroy that no snapshot holds; `skipped` is what the one just taken had to leave out. */
export function obstacles(top: string, plan: Plan, skipped: RawPath[]): RawPath[] {
  const unsaved = new Set(skipped);
  const removed = new Set(plan.remove);
  const inTheWay = plan.write.flatMap(({ path }) => {
    const parent = blockingParent(top, path);
    if (parent) return removed.has(parent) ? [] : [parent];
    return lookAt(top, path)?.isDirectory() && !holdsOnly(top, path, removed) ? [path] : [];
  });
  return [...new Set([...inTheWay, ...touched(plan).filter((path) => isUnder(path, unsaved))])];
}

function touched({ remove, write }: Plan): RawPath[] {
  return [...remove, ...write.map(({ path }) => path)];
}

function isUnder(path: RawPath, roots: Set<RawPath>): boolean {
  return [...parentsOf(path), path].some((part) => roots.has(part));
}

/** A file or link that stands where `path` needs a folder. */
function blockingParent(top: string, path: RawPath): RawPath | undefined {
  return parentsOf(path).find((parent) => lookAt(top, parent)?.isDirectory() === false);
}

function holdsOnly(top: string, folder: RawPath, files: Set<RawPath>): boolean {
  return readdirSync(onDisk(top, folder), 'latin1').every((name) => {
    const path = `${folder}/${name}`;
    return lookAt(top, path)?.isDirectory() ? holdsOnly(top, path, files) : files.has(path);
  });
}
