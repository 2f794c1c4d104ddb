import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { excludeIn } from '../git/exclude.ts';
import { git } from '../git/git.ts';
import { isOwnFile } from '../git/own-files.ts';
import { onDisk, shown } from '../git/paths.ts';
import { listed, type Uncommitted } from '../git/repository.ts';
import { readStatus, type Status } from '../git/status.ts';
import { messageOf } from '../system/errors.ts';
import { migrate } from './migrate.ts';
import { makePatch, writePatch } from './patch.ts';
import { type Project, projectAt } from './project.ts';
import { tidy } from './prune.ts';
import { stagedOf } from './staged.ts';
import { readCache, writeCache } from './store/cache.ts';
import { type Survey, survey } from './store/survey.ts';
import { writeTree } from './store/write.ts';
import { freeName, listSnapshots, nameFor, refOf, type Snapshot, storeOf, withStore, writeCatalog } from './store.ts';

/** Why a session there has no snapshot. */
export const IN_HOME = 'the session is in your home folder or above it, not in a project';

type Options = { patch?: boolean };
type Saved = { snapshot: Snapshot; status?: Status };

/** Saves the project around `dir`, changing none of it. Undefined in the home folder and above. */
export async function takeSnapshot(
  dir: string,
  reason: string,
  env?: NodeJS.ProcessEnv,
): Promise<Snapshot | undefined> {
  const project = await projectAt(dir, env);
  return project && (await take(project, reason, { patch: true })).snapshot;
}

/** As `takeSnapshot`, with what `uncommitted` would list, which in a large tree is dear to ask twice. */
export async function takeSnapshotAndList(
  project: Project,
  reason: string,
): Promise<{ snapshot: Snapshot; changes: Uncommitted[] }> {
  const { snapshot, status } = await take(project, reason, { patch: true });
  return { snapshot, changes: status ? listed(status) : [] };
}

/** For overtime's own use, so it leaves no patch in the project. */
export async function snapshotOf(project: Project, reason: string): Promise<Snapshot> {
  return (await take(await refreshed(project), reason)).snapshot;
}

/** What a snapshot would lack, as absolute paths, or why there would be none. Stores nothing. `alone` looks no higher than `dir`. */
export async function surveySnapshot(
  dir: string,
  env = process.env,
  alone = false,
): Promise<{ unsaved: string[] } | { none: string }> {
  const project = await (alone ? refreshed({ top: dir, env }) : projectAt(dir, env));
  if (!project) return { none: IN_HOME };
  try {
    const [status, cache] = await Promise.all([statusOf(project), readCache(project)]);
    return { unsaved: skippedIn(survey(project, cache, status?.ignored)).map((path) => join(project.top, path)) };
  } catch (error) {
    return { none: messageOf(error) };
  }
}

/** The same folder, which may have gained or lost its git folder. */
export async function refreshed({ top, env }: Project): Promise<Project> {
  const now = await projectAt(top, env);
  return now?.top === top ? now : { top, env };
}

/** For a caller that holds the store. Reuses the newest snapshot if nothing has changed since. */
export async function save(project: Project, reason: string, { patch }: Options = {}): Promise<Saved> {
  const [status, cache] = await Promise.all([statusOf(project), readCache(project)]);
  // Git works on this while the folders are read.
  const made = patch && status && 'gitDir' in project ? makePatch(project, status).catch(() => undefined) : undefined;
  const found = survey(project, cache, status?.ignored);
  const all = listSnapshots(project);
  const at = Date.now();
  const name = freeName(nameFor(at), all);
  const position = {
    branch: status?.branch && shown(status.branch),
    head: status?.head,
    conflicted: status?.conflicted ?? false,
  };
  const manifest = {
    ...position,
    staged: status ? stagedOf(status) : [],
    ignored: status?.ignored.filter((path) => !isOwnFile(path)) ?? [],
    unseen: [...found.passed, ...found.unreadable, ...found.tooLarge].sort(),
  };
  const foreseen = manifest.unseen.length;
  const tree = await writeTree(project, name, { source: project, cache, listing: found.listing, manifest });

  let [snapshot] = all;
  if (snapshot?.tree === tree) await git(storeOf(project), ['update-ref', '-d', refOf(name)]);
  else {
    const files = status?.changes.length ?? [...found.listing.values()].reduce((sum, one) => sum + one.files.length, 0);
    const missed = manifest.unseen.slice(foreseen).filter((path) => existsSync(onDisk(project.top, path)));
    snapshot = { name, at, reason, ...position, files, skipped: [...skippedIn(found), ...missed.map(shown)], tree };
    writeCatalog(project, [snapshot, ...all]);
  }
  // The work is safe by now, also in a project that cannot be written to.
  const saved = { snapshot, status };
  await Promise.allSettled([
    made?.then((ready) => ready && writePatch(project, saved.snapshot, ready)),
    writeCache(project, tree, found.listing),
  ]);
  return saved;
}

async function take(project: Project, reason: string, options?: Options): Promise<Saved> {
  // What cannot be moved or pruned now is tried again next time.
  if ('gitDir' in project) await Promise.allSettled([excludeIn(project), migrate(project)]);
  const saved = await withStore(project, () => save(project, reason, options));
  await tidy(project, Date.now()).catch(() => {});
  return saved;
}

/** A repository that git cannot read is saved as plain files. */
async function statusOf(project: Project): Promise<Status | undefined> {
  return 'gitDir' in project ? readStatus(project).catch(() => undefined) : undefined;
}

function skippedIn({ tooLarge, unreadable }: Survey): string[] {
  return [...tooLarge, ...unreadable].map(shown);
}
