import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { git, joinZ, type Place, splitZ } from '../../git/git.ts';
import { childOf, lookAt, type RawPath } from '../../git/paths.ts';
import { readText, writeAtomic } from '../../system/files.ts';
import { tryJson } from '../../system/json.ts';
import type { Project } from '../project.ts';
import { listSnapshots, storeDir, storeOf } from '../store.ts';
import { type File, type Folder, identity, isSettled, type Listing } from './walk.ts';

/** Git looks at files several times faster than Node does, but rewriting its index only pays for this many. */
const WORTH_INDEXING = 1000;
const UNINDEXABLE = /(^|\/)\.git(modules)?(\/|$)/i;

/** What the snapshot with this `tree` holds, so that the next one reads only what has changed. */
export type Cache = { tree?: string; known: Listing; suspects: Map<RawPath, Set<RawPath>> };
type Stored = { tree: string; indexed: boolean; folders: [RawPath, Folder][] };

export function emptyCache(): Cache {
  return { known: new Map(), suspects: new Map() };
}

/** Empty if it is damaged or its snapshot is gone, which costs only time. */
export async function readCache(project: Project): Promise<Cache> {
  const dir = storeDir(project);
  const asked = existsSync(join(dir, 'index'))
    ? git(onFiles(project), ['diff-files', '--name-only', '-z']).catch(() => undefined)
    : undefined;
  const stored = tryJson(readText(join(dir, 'cache.json')) ?? '') as Stored | undefined;
  const changed = await asked;
  if (!stored || (stored.indexed && changed === undefined)) return emptyCache();
  if (!listSnapshots(project).some(({ tree }) => tree === stored.tree)) return emptyCache();
  const suspects: Cache['suspects'] = new Map();
  for (const path of splitZ(changed ?? '')) {
    const slash = path.lastIndexOf('/');
    const folder = path.slice(0, Math.max(slash, 0));
    suspects.set(folder, (suspects.get(folder) ?? new Set()).add(path.slice(slash + 1)));
  }
  return { tree: stored.tree, known: new Map(stored.folders), suspects };
}

/** For a caller that holds the store. */
export async function writeCache(project: Project, tree: string, listing: Listing): Promise<void> {
  const dir = storeDir(project);
  const write = (indexed: boolean): void => {
    const stored: Stored = { tree, indexed, folders: [...listing] };
    writeAtomic(join(dir, 'cache.json'), JSON.stringify(stored), { durable: false });
  };
  const indexed = [...listing.values()].some(({ files }) => files.some((file) => file[3] === undefined));
  // First, so that after a crash the index vouches for no file that is newer than the cache.
  write(indexed);

  const ready: { path: RawPath; file: File }[] = [];
  for (const [folder, { files }] of listing) {
    if (UNINDEXABLE.test(folder)) continue;
    for (const file of files)
      if (file[3] && isSettled(file[3]) && !UNINDEXABLE.test(file[0]))
        ready.push({ path: childOf(folder, file[0]), file });
  }
  if (ready.length < WORTH_INDEXING) return;
  for (const name of indexed ? ['index.lock'] : ['index.lock', 'index']) rmSync(join(dir, name), { force: true });
  // In order, because git inserts each path into a sorted array.
  const paths = joinZ(ready.map(({ path }) => path).sort());
  await git(
    onFiles(project),
    ['update-index', '--add', '--remove', '--replace', '--info-only', '-z', '--stdin'],
    paths,
  );
  for (const { path, file } of ready) {
    const stats = lookAt(project.top, path);
    if (stats && identity(stats) === file[3]) file.pop();
  }
  write(true);
}

function onFiles(project: Project): Place {
  return { top: project.top, env: { ...storeOf(project).env, GIT_WORK_TREE: project.top } };
}
