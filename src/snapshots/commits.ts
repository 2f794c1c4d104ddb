import * as v from 'valibot';
import { SECOND } from '../system/clock.ts';
import { parseJson } from '../system/json.ts';
import { oneLine } from '../system/text.ts';
import { git, type Repository, withConfig } from './git.ts';
import { quoted } from './paths.ts';
import type { Scan } from './scan.ts';
import { type Snapshot, stagedCommit } from './store.ts';

/** What a restore needs beyond the trees. It can be long, so it is kept apart from the summary that listings read. */
const Manifest = v.object({
  version: v.literal(1),
  /** The files stored byte for byte, with their permissions. The rest of the tree is HEAD's. */
  verbatim: v.array(v.tuple([v.string(), v.number()])),
  /** Files and folders that existed but were ignored or skipped. */
  unseen: v.array(v.string()),
});
export type Manifest = v.InferOutput<typeof Manifest>;

/**
 * Stores a snapshot in the shape of a stash: a commit of the files, whose parents are HEAD and a commit of the index.
 * fast-import needs no index, identity or signature, and its cost follows the changes, not the size of the tree.
 */
export async function writeCommits(repo: Repository, snapshot: Snapshot, found: Scan): Promise<void> {
  const { name: _name, patch: _patch, ref, ...summary } = snapshot;
  const manifest: Manifest = {
    version: 1,
    verbatim: found.written.map(({ path, permissions }) => [path, permissions]),
    unseen: [...found.ignored, ...found.skipped.map(({ path }) => path)],
  };
  const commit = (mark: number, subject: string, body: object): Buffer[] => [
    Buffer.from(`commit ${ref}\nmark :${mark}\ncommitter overtime <> ${Math.floor(snapshot.at / SECOND)} +0000\n`),
    ...data(Buffer.from(`overtime: ${subject}\n\n${JSON.stringify(body)}\n`)),
  ];
  const tracked = found.changes.filter(({ code }) => code !== '??');
  const stream = [
    ...commit(1, 'what was staged', manifest),
    ...(found.head ? [line(`from ${found.head}`)] : []),
    // Deletions go first, for a file that has become a folder or the reverse.
    ...tracked.flatMap(({ path, committed, staged }) => (committed && !staged ? [line(`D ${quoted(path)}`)] : [])),
    ...tracked.flatMap(({ path, staged }) => (staged ? [line(`M ${staged.mode} ${staged.oid} ${quoted(path)}`)] : [])),
    ...commit(2, oneLine(snapshot.reason, 60), summary),
    line(found.head ? `from ${found.head}\nmerge :1` : 'deleteall'),
    ...found.deleted.map((path) => line(`D ${quoted(path)}`)),
    ...found.written.flatMap(({ path, mode, bytes }) => [line(`M ${mode} inline ${quoted(path)}`), ...data(bytes)]),
    line('done'),
  ];
  const caseSensitive = withConfig(repo, { 'core.ignoreCase': 'false' });
  await git(caseSensitive, ['fast-import', '--quiet', '--done'], Buffer.concat(stream));
}

export async function readManifest(repo: Repository, snapshot: Snapshot): Promise<Manifest> {
  const commit = await git(repo, ['cat-file', 'commit', stagedCommit(snapshot)]);
  return parseJson(Manifest, Buffer.from(commit.slice(commit.lastIndexOf('\n\n')), 'latin1').toString());
}

function line(text: string): Buffer {
  return Buffer.from(`${text}\n`, 'latin1');
}

function data(bytes: Buffer): Buffer[] {
  return [line(`data ${bytes.length}`), bytes, line('')];
}
