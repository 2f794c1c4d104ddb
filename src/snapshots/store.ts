import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { basename, join } from 'node:path';
import * as v from 'valibot';
import { configEnv, DURABLE } from '../git/environment.ts';
import type { Place } from '../git/git.ts';
import { stateFile } from '../state/paths.ts';
import { MINUTE } from '../system/clock.ts';
import { Failure, messageOf } from '../system/errors.ts';
import { makePrivateDir, readText, writeAtomic } from '../system/files.ts';
import { parseJson } from '../system/json.ts';
import { withLock } from '../system/lock.ts';
import type { Project } from './project.ts';

const Snapshot = v.object({
  name: v.string(),
  at: v.number(),
  reason: v.string(),
  branch: v.optional(v.string()),
  head: v.optional(v.string()),
  /** How many files were uncommitted. Outside git, all are. */
  files: v.number(),
  /** What was too large or unreadable, from the top of the project. */
  skipped: v.array(v.string()),
  conflicted: v.boolean(),
  /** The git tree that holds it. Equal for equal snapshots. */
  tree: v.string(),
  /** It was taken in format 1, which knew nothing of ignored files. */
  migrated: v.optional(v.boolean()),
});
export type Snapshot = v.InferOutput<typeof Snapshot>;

/** In the order of taking, which holds even when the clock is set back. Newest first. */
const Catalog = v.object({ version: v.literal(2), top: v.string(), snapshots: v.array(Snapshot) });
type Catalog = v.InferOutput<typeof Catalog>;

const SETTINGS = {
  ...DURABLE,
  'core.compression': '1',
  // These would turn away names that are fine where the project lies.
  'core.protectNTFS': 'false',
  'core.protectHFS': 'false',
  'core.attributesFile': '/dev/null',
  // One pack for each snapshot: a loose object takes a whole block of the disk.
  'fastimport.unpackLimit': '0',
};

/** The folder that holds every project's store. */
export function storesDir(env?: NodeJS.ProcessEnv): string {
  return stateFile('snapshots', env);
}

/** A bare repository of the project's own, so that no project waits for another's lock. */
export function storeDir({ top, env }: Project): string {
  const label = basename(top).replace(/[^\w-]/g, '_');
  return join(storesDir(env), `${label.slice(0, 40)}-${createHash('sha256').update(top).digest('hex').slice(0, 12)}`);
}

/** Where to run git on the store, out of reach of the user's configuration, attributes and hooks. */
export function storeOf(project: Project): Place {
  const dir = storeDir(project);
  const isolated = { GIT_CONFIG_NOSYSTEM: '1', GIT_ATTR_NOSYSTEM: '1', ...configEnv({}, SETTINGS) };
  return { top: dir, env: { PATH: project.env.PATH, HOME: dir, GIT_DIR: dir, ...isolated } };
}

/** One process at a time takes, restores or prunes a project's snapshots. */
export function withStore<T>(project: Project, work: () => Promise<T>): Promise<T> {
  const dir = storeDir(project);
  const ready = (): Promise<T> => {
    if (!existsSync(join(dir, 'HEAD'))) create(dir);
    return work();
  };
  // A first snapshot of gigabytes, or a repack, takes minutes on a slow disk.
  return withLock(dir, ready, 30 * MINUTE);
}

/** Newest first. */
export function listSnapshots(project: Project): Snapshot[] {
  return readCatalog(storeDir(project))?.snapshots ?? [];
}

export function findSnapshot(project: Project, name: string): Snapshot | undefined {
  return listSnapshots(project).find((snapshot) => snapshot.name === name);
}

export function readCatalog(dir: string): Catalog | undefined {
  const file = join(dir, 'snapshots.json');
  const text = readText(file);
  try {
    return text === undefined ? undefined : parseJson(Catalog, text);
  } catch (error) {
    throw new Failure(`Cannot read ${file} (${messageOf(error)}). Update overtime, or move that folder away.`);
  }
}

export function writeCatalog(project: Project, snapshots: Snapshot[]): void {
  const catalog: Catalog = { version: 2, top: project.top, snapshots };
  writeAtomic(join(storeDir(project), 'snapshots.json'), JSON.stringify(catalog));
}

export function refOf(name: string): string {
  return `refs/snapshots/${name}`;
}

/** The local time as `20270102-231500`. */
export function nameFor(at: number): string {
  const local = new Date(at - new Date(at).getTimezoneOffset() * MINUTE).toISOString();
  return local.slice(0, 19).replace(/[-:]/g, '').replace('T', '-');
}

/** `wanted`, numbered if that is taken. */
export function freeName(wanted: string, all: Snapshot[]): string {
  const taken = new Set(all.map(({ name }) => name));
  let name = wanted;
  for (let number = 2; taken.has(name); number++) name = `${wanted}-${number}`;
  return name;
}

/** Not by `git init`, whose hash function and format of refs depend on its version. */
function create(dir: string): void {
  for (const folder of ['objects/pack', 'refs']) makePrivateDir(join(dir, folder));
  // This outranks every .gitattributes in the project.
  writeAtomic(join(dir, 'info/attributes'), '* -text -eol -filter -ident -working-tree-encoding !diff\n');
  writeAtomic(join(dir, 'config'), '[core]\nrepositoryformatversion = 0\nbare = true\n');
  writeAtomic(join(dir, 'HEAD'), 'ref: refs/heads/unused\n');
}
