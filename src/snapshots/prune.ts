import { existsSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { git } from '../git/git.ts';
import { stateFile } from '../state/paths.ts';
import { DAY, HOUR } from '../system/clock.ts';
import { changedAt, listDir, readText, writeAtomic } from '../system/files.ts';
import { patchFiles } from './patch.ts';
import type { Project } from './project.ts';
import {
  listSnapshots,
  readCatalog,
  refOf,
  type Snapshot,
  storeDir,
  storeOf,
  storesDir,
  withStore,
  writeCatalog,
} from './store.ts';

const KEEP = { atLeast: 10, atMost: 100, forMs: 14 * DAY };
/** After this long without a snapshot, a project's newest go too. */
const ABANDONED = 90 * DAY;
const CAP_BYTES = 10 * 1024 ** 3;
/** Each snapshot adds a pack, and git slows down with their number. */
const MOST_PACKS = 200;

/** After a snapshot. Freeing space means rewriting a store, so that waits for an hour to pass or the cap to be reached. */
export async function tidy(project: Project, now: number): Promise<void> {
  const { env } = project;
  const stamp = join(storesDir(env), 'pruned');
  const stores = listDir(storesDir(env)).map((name) => join(storesDir(env), name));
  if (now - changedAt(stamp) > HOUR || sizeOf(stores) > CAP_BYTES) {
    writeAtomic(stamp, '', { durable: false });
    await pruneStores(now, env);
  }
  const packs = listDir(join(storeDir(project), 'objects/pack')).filter((name) => name.endsWith('.pack'));
  if (packs.length > MOST_PACKS) await withStore(project, () => repack(project));
}

/**
 * Drops old snapshots in every project, then more while the stores are over the cap: the oldest first, and those that
 * an ended job names last. A project's newest snapshot and those of a live job stay whatever they take.
 */
export async function pruneStores(now: number, env: NodeJS.ProcessEnv = process.env, cap = CAP_BYTES): Promise<void> {
  const projects = storedProjects(env);
  for (const project of projects) await remove(project, () => outdated(project, now));
  while (sizeOf(projects.map(storeDir)) > cap) {
    const spare = projects.flatMap((project) => {
      const holds = jobHolds(project);
      const older = listSnapshots(project).slice(1);
      return older.map((snapshot) => ({ project, snapshot, hold: holds(snapshot) })).filter(({ hold }) => hold < LIVE);
    });
    if (spare.length === 0) return;
    spare.sort((a, b) => a.hold - b.hold || a.snapshot.at - b.snapshot.at);
    // Several at a time, since only a repack tells how much they free.
    const batch = spare.slice(0, Math.ceil(spare.length / 4)).filter(({ hold }) => hold === spare[0]?.hold);
    for (const project of projects)
      await remove(project, () => batch.filter((one) => one.project === project).map(({ snapshot }) => snapshot));
  }
}

/** Every project that has a store. One that cannot be read, or is of a later format, is left alone. */
export function storedProjects(env: NodeJS.ProcessEnv): Project[] {
  return listDir(storesDir(env)).flatMap((name) => {
    try {
      const top = readCatalog(join(storesDir(env), name))?.top;
      return top ? [{ top, env }] : [];
    } catch {
      return [];
    }
  });
}

function outdated(project: Project, now: number): Snapshot[] {
  const all = listSnapshots(project);
  const abandoned = now - changedAt(join(storeDir(project), 'snapshots.json')) > ABANDONED;
  const old = all.filter(
    ({ at }, rank) => abandoned || rank >= KEEP.atMost || (rank >= KEEP.atLeast && now - at > KEEP.forMs),
  );
  if (old.length === 0) return [];
  const holds = jobHolds(project);
  return old.filter((snapshot) => holds(snapshot) === FREE);
}

const [FREE, ENDED, LIVE] = [0, 1, 2];

/** How firmly jobs hold a snapshot. Any mention in a job's records counts, so none has to be kept in step with them. */
function jobHolds({ top, env }: Project): (snapshot: Snapshot) => number {
  const jobs = stateFile('jobs', env);
  const holders = listDir(jobs).flatMap((id) => {
    const read = (name: string): string => readText(join(jobs, id, name)) ?? '';
    const records = listDir(join(jobs, id)).filter((name) => name.endsWith('.json') || name === 'events.jsonl');
    const namesTop = (name: string): boolean =>
      /^(job\.|moves-)/.test(name) && read(name).includes(JSON.stringify(top));
    if (!records.some(namesTop)) return [];
    return [{ text: records.map(read).join(''), hold: existsSync(join(jobs, id, 'final')) ? ENDED : LIVE }];
  });
  return ({ name }) =>
    Math.max(FREE, ...holders.filter(({ text }) => text.includes(`"${name}"`)).map(({ hold }) => hold));
}

async function remove(project: Project, choose: () => Snapshot[]): Promise<void> {
  if (choose().length === 0) return;
  await withStore(project, async () => {
    await drop(project, choose());
    if (listSnapshots(project).length > 0) await repack(project);
    else rmSync(storeDir(project), { recursive: true });
  });
}

async function drop(project: Project, old: Snapshot[]): Promise<void> {
  const names = new Set(old.map(({ name }) => name));
  const kept = listSnapshots(project).filter(({ name }) => !names.has(name));
  writeCatalog(project, kept);
  await git(storeOf(project), ['update-ref', '--stdin'], [...names].map((name) => `delete ${refOf(name)}\n`).join(''));
  for (const name of names)
    for (const file of Object.values(patchFiles(project, name) ?? {})) rmSync(file, { force: true });
}

async function repack(project: Project): Promise<void> {
  await git(storeOf(project), ['repack', '-a', '-d', '-q', '-n', '--window=0', '--no-write-bitmap-index']);
  // What an import that was killed has left.
  await git(storeOf(project), ['prune', '--expire=now']);
}

function sizeOf(stores: string[]): number {
  return stores
    .flatMap((store) => listDir(join(store, 'objects/pack')).map((name) => join(store, 'objects/pack', name)))
    .reduce((sum, file) => sum + (statSync(file, { throwIfNoEntry: false })?.size ?? 0), 0);
}
