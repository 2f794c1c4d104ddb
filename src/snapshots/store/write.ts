import { readFileSync, readlinkSync } from 'node:fs';
import { Readable } from 'node:stream';
import { git, type Place } from '../../git/git.ts';
import { childOf, onDisk, quoted, type RawPath, shown } from '../../git/paths.ts';
import { SUBMODULE } from '../../git/status.ts';
import { codeOf, Failure } from '../../system/errors.ts';
import { databaseOf } from '../databases.ts';
import type { Project } from '../project.ts';
import { refOf, storeOf } from '../store.ts';
import type { Cache } from './cache.ts';
import { shapeOf, toTree } from './names.ts';
import { type Manifest, readBlobs } from './objects.ts';
import { headerOf, isSqlite, PARTS, readDatabase } from './sqlite.ts';
import { attempt, type File, type Folder, isSettled, type Listing, UNSETTLED } from './walk.ts';

const CHUNK_BYTES = 1024 * 1024;

type Contents = {
  /** Where the files lie, and the repository that has what was staged. */
  source: Place;
  cache: Cache;
  listing: Listing;
  manifest: Manifest;
};

/**
 * Stores a tree of `files/`, `staged/` and `manifest.json`, and returns its id. fast-import applies no filter, and its
 * cost follows the changes, not the size of the tree. A file that can no longer be read is taken out of the listing.
 */
export async function writeTree(project: Project, name: string, contents: Contents): Promise<string> {
  const stream = Readable.from(chunked(commands(name, contents)), { objectMode: false });
  const answer = await git(storeOf(project), ['fast-import', '--quiet', '--done', '--force'], stream);
  const tree = /^040000 tree (\w+)/.exec(answer)?.[1];
  if (!tree) throw new Failure(`git stored nothing of ${project.top}: ${shown(answer)}`);
  return tree;
}

async function* commands(name: string, { source, cache, listing, manifest }: Contents): AsyncGenerator<Buffer[]> {
  // With no parent, so that pruning an older snapshot frees what only it holds.
  yield [line(`commit ${refOf(name)}\ncommitter overtime <> 0 +0000\ndata 0`)];
  if (cache.tree) yield [line(`M 040000 ${cache.tree} ""\nD staged`)];

  // Removals go first, for a file that has become a folder or the reverse.
  for (const [path, old] of cache.known) {
    const now = listing.get(path);
    if (now === old) continue;
    const modes = new Map(now?.files.map(([file, mode]) => [file, mode]));
    const gone = old.files.filter(([file, mode]) => modes.get(file) !== mode);
    yield gone.map(([file, mode]) => remove(childOf(path, file), mode));
    if (hasEntry(path) && now?.mode !== old.mode) yield [remove(path, old.mode)];
  }

  for (const [path, folder] of listing) {
    const old = cache.known.get(path);
    if (folder === old) continue;
    if (hasEntry(path) && folder.mode !== old?.mode) yield put(entryFor(path, folder.mode), Buffer.alloc(0));
    const before = new Map(old?.files.map((file) => [file[0], file]));
    const databases = new Set<RawPath>();
    for (const file of folder.files.filter((one) => !isStored(one, before.get(one[0])))) {
      const child = childOf(path, file[0]);
      let change = [remove(child, file[1])];
      const readable = attempt(() => {
        const bytes = contentsOf(source.top, child, file[1]);
        const database = databaseOf(file[0]);
        const header = database === file[0] ? bytes : headerOf(source.top, databaseOf(child));
        const isPart = isSqlite(header) && !file[0].endsWith('-shm') && isStoredFile(folder, database);
        if (isPart) databases.add(database);
        change = isPart ? [] : put(entryFor(child, file[1]), bytes);
      });
      if (!readable) {
        folder.files = folder.files.filter((other) => other !== file);
        folder.stamp = '';
        manifest.unseen.push(child);
      }
      yield change;
    }
    for (const name of databases) yield await putDatabase(source.top, path, folder, name, manifest);
  }

  const staged = manifest.staged.flatMap(({ entry }) => (entry && entry.mode !== SUBMODULE ? [entry] : []));
  for await (const [{ oid }, bytes] of readBlobs(source, staged))
    yield put({ name: `staged/${oid}`, mode: '100644' }, bytes);
  yield put({ name: 'manifest.json', mode: '100644' }, Buffer.from(JSON.stringify(manifest)));
  yield [line('ls ""\n\ndone')];
}

function isStoredFile({ files }: Folder, name: RawPath): boolean {
  return files.some(([other, mode]) => other === name && shapeOf(mode).kind === 'file');
}

/** Its logs may have come or gone since the folder was listed. A database that cannot be read whole is left out. */
async function putDatabase(
  top: string,
  path: RawPath,
  folder: Folder,
  name: RawPath,
  { unseen }: Manifest,
): Promise<Buffer[]> {
  const parts = await readDatabase(top, childOf(path, name)).catch((error: unknown) => {
    if (!codeOf(error)) throw error;
  });
  if (!parts) unseen.push(childOf(path, name));
  const listed = PARTS.map((part) => folder.files.find(([other]) => other === name + part));
  return PARTS.flatMap((part, index) => {
    const [file, bytes, child] = [listed[index], parts?.[index], childOf(path, name + part)];
    const mode = (file ?? listed[0])?.[1] ?? 0;
    if (!file !== !bytes) {
      folder.files = bytes
        ? [...folder.files, [name + part, mode, bytes.length, UNSETTLED]]
        : folder.files.filter((other) => other !== file);
      folder.stamp = '';
    }
    return bytes ? put(entryFor(child, mode), bytes) : [remove(child, mode)];
  });
}

function remove(path: RawPath, mode: number): Buffer {
  return line(`D ${quoted(entryFor(path, mode).name)}`);
}

/** Taking a snapshot creates `.claude`, which must not count as a change. */
function hasEntry(folder: RawPath): boolean {
  return folder !== '' && folder !== '.claude';
}

function isStored(file: File, before: File | undefined): boolean {
  return file === before || (isSettled(file[3] ?? '') && file.every((field, index) => field === before?.[index]));
}

function entryFor(path: RawPath, mode: number): { name: RawPath; mode: string } {
  return toTree(`files/${path}`, shapeOf(mode));
}

function contentsOf(top: string, path: RawPath, mode: number): Buffer {
  return shapeOf(mode).kind === 'link' ? readlinkSync(onDisk(top, path), 'buffer') : readFileSync(onDisk(top, path));
}

function put({ name, mode }: { name: RawPath; mode: string }, bytes: Buffer): Buffer[] {
  return [line(`M ${mode} inline ${quoted(name)}\ndata ${bytes.length}`), bytes];
}

function line(text: string): Buffer {
  return Buffer.from(`${text}\n`, 'latin1');
}

/** A write for each small file would take longer than storing it. */
async function* chunked(groups: AsyncIterable<Buffer[]>): AsyncGenerator<Buffer> {
  let [held, size] = [[] as Buffer[], 0];
  for await (const group of groups) {
    for (const part of group) {
      held.push(part);
      size += part.length;
    }
    if (size < CHUNK_BYTES) continue;
    yield Buffer.concat(held);
    [held, size] = [[], 0];
  }
  yield Buffer.concat(held);
}
