import { git, joinZ, type Repository } from '../git/git.ts';
import type { RawPath } from '../git/paths.ts';
import { type Entry, type Status, SUBMODULE } from '../git/status.ts';
import type { Project } from './project.ts';
import { readBlobs, readManifest } from './store/objects.ts';
import { type Snapshot, storeOf } from './store.ts';

/** What the index has at a path. A staged deletion has no entry. */
export type Staged = { path: RawPath; entry?: Entry };

/** How the index differs from HEAD. */
export function stagedOf({ changes }: Status): Staged[] {
  return changes
    .filter(({ committed, staged }) => committed?.oid !== staged?.oid || committed?.mode !== staged?.mode)
    .map(({ path, staged }) => ({ path, entry: staged }));
}

/** How the index differed from the snapshot's HEAD. */
export async function stagedIn(project: Project, snapshot: Snapshot): Promise<Staged[]> {
  return (await readManifest(project, snapshot)).staged;
}

/** Sets entries of the index. Contents that git has since collected as garbage come back from the snapshot. */
export async function stage(repo: Repository, snapshot: Snapshot, entries: Staged[]): Promise<void> {
  if (entries.length === 0) return;
  const oids = entries.flatMap(({ entry }) => (entry && entry.mode !== SUBMODULE ? [`${entry.oid}\n`] : []));
  const answers = await git(repo, ['cat-file', '--batch-check'], oids.join(''));
  const lost = [...answers.matchAll(/^(\w+) missing$/gm)].map(([, oid]) => ({ oid: `${snapshot.tree}:staged/${oid}` }));
  for await (const [, bytes] of readBlobs(storeOf(repo), lost))
    await git(repo, ['hash-object', '-w', '--no-filters', '--stdin'], bytes);

  const nothing = (await git(repo, ['hash-object', '--stdin'])).trim();
  // Deletions go first, for a file that has become a folder or the reverse.
  const lines = [
    ...entries.flatMap(({ path, entry }) => (entry ? [] : [`0 ${nothing}\t${path}`])),
    ...entries.flatMap(({ path, entry }) => (entry ? [`${entry.mode} ${entry.oid}\t${path}`] : [])),
  ];
  await git(repo, ['update-index', '-z', '--index-info'], joinZ(lines));
}
