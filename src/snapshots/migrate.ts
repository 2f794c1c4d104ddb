import { chmodSync, existsSync, mkdirSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import * as v from 'valibot';
import { ask, git, locateNested, type Repository, realPath, splitZ } from '../git/git.ts';
import { onDisk, type RawPath, raw } from '../git/paths.ts';
import { entry, SUBMODULE, SYMLINK } from '../git/status.ts';
import { readText } from '../system/files.ts';
import { parseIfValid, parseJson } from '../system/json.ts';
import { patchFiles } from './patch.ts';
import type { Project } from './project.ts';
import type { Staged } from './staged.ts';
import { emptyCache } from './store/cache.ts';
import { readBlobs } from './store/objects.ts';
import { walk } from './store/walk.ts';
import { writeTree } from './store/write.ts';
import { freeName, listSnapshots, storeDir, withStore, writeCatalog } from './store.ts';

// Format 1 kept a snapshot in the user's repository, in the shape of a stash: a commit of the files with this summary
// as its message, whose last parent is a commit of the index with this manifest as its.
const Summary = v.object({
  version: v.literal(1),
  serial: v.number(),
  at: v.number(),
  reason: v.string(),
  branch: v.optional(v.string()),
  head: v.optional(v.string()),
  files: v.number(),
  skipped: v.array(v.string()),
  conflicted: v.boolean(),
});
const Manifest = v.object({
  /** The files stored byte for byte, with their permissions. The rest of the tree is HEAD's. */
  verbatim: v.array(v.tuple([v.string(), v.number()])),
  unseen: v.array(v.string()),
});
type Old = v.InferOutput<typeof Summary> & { ref: string; name: string };

/** Moves the snapshots of format 1 out of a repository, its linked work trees and the repositories nested in it. */
export async function migrate(repo: Repository): Promise<void> {
  const all = await oldSnapshots(repo);
  // First, as only these snapshots say where they are.
  for (const path of new Set(all.flatMap(({ skipped }) => skipped))) {
    for (const top of new Set(all.map(({ ref }) => workTreeOf(repo, dirname(ref))))) {
      const nested = await locateNested({ ...repo, top }, raw(path));
      if (nested) await migrate(nested);
    }
  }
  for (const folder of new Set(all.map(({ ref }) => dirname(ref)))) {
    const project = { top: workTreeOf(repo, folder), env: repo.env };
    await withStore(project, async () => {
      // Asked again, as another process may have moved them meanwhile.
      const own = (await oldSnapshots(repo)).filter(({ ref }) => dirname(ref) === folder);
      await copy(repo, project, own);
      const files = own.flatMap(({ name }) => Object.values(patchFiles(project, name) ?? {}));
      // Where the patches went if .claude was a link.
      const aside = join(repo.commonDir, folder.replace(/^refs\/overtime\/(snapshots)?/, ''), 'limit-snapshots');
      for (const path of [...files, aside]) rmSync(path, { recursive: true, force: true });
      await git(repo, ['update-ref', '--stdin'], raw(own.map(({ ref }) => `delete ${ref}\n`).join('')));
    });
  }
}

/** Oldest first. */
async function oldSnapshots(repo: Repository): Promise<Old[]> {
  const lines = await ask(repo, ['for-each-ref', '--format=%(refname) %(contents:body)', 'refs/overtime']);
  return [...(lines ?? '').matchAll(/(?<=^|\n)(\S+\/([\d-]+)) ([^\n]+)/g)]
    .flatMap(([, ref = '', name = '', body]) => {
      const summary = parseIfValid(Summary, body);
      return summary ? [{ ...summary, ref, name }] : [];
    })
    .sort((a, b) => a.serial - b.serial);
}

/** The snapshots of a work tree that git has forgotten go to the main one. */
function workTreeOf({ top, gitDir, commonDir }: Repository, refFolder: string): string {
  const main = gitDir !== commonDir && basename(commonDir) === '.git' ? dirname(commonDir) : top;
  if (!refFolder.startsWith('refs/overtime/worktrees/')) return main;
  const folder = join(commonDir, 'worktrees', basename(refFolder));
  const link = readText(join(folder, 'gitdir'))?.replace(/\n$/, '');
  return link ? realPath(dirname(resolve(folder, link))) : main;
}

/** Checks each one out in a scratch folder, through git's line endings and filters, and stores that like any project. */
async function copy(repo: Repository, project: Project, olds: Old[]): Promise<void> {
  const scratch = join(storeDir(project), 'migration');
  const top = join(scratch, 'files');
  const env = { ...repo.env, GIT_DIR: repo.gitDir, GIT_WORK_TREE: top, GIT_INDEX_FILE: join(scratch, 'index') };
  const source = { ...repo, top, env };
  const hidden = await hiddenFiles(project);
  let cache = emptyCache();
  rmSync(scratch, { recursive: true, force: true });
  mkdirSync(top, { recursive: true });
  try {
    for (const { ref, version: _version, serial: _serial, ...old } of olds) {
      const all = listSnapshots(project);
      // A move that was interrupted has copied it already.
      if (all.some(({ migrated, at, reason }) => migrated && at === old.at && reason === old.reason)) continue;
      const index = `${ref}^${old.head ? 2 : 1}`;
      const message = await git(repo, ['cat-file', 'commit', index]);
      const body = Buffer.from(message.slice(message.lastIndexOf('\n\n')), 'latin1').toString();
      const { verbatim, unseen } = parseJson(Manifest, body);
      const stored = new Map(verbatim);
      const submodules = await checkOut(source, ref, stored);

      const { listing } = walk(top, { ...cache, passes: () => false, mostEntries: Number.POSITIVE_INFINITY });
      const manifest = {
        ...{ branch: old.branch, head: old.head, conflicted: old.conflicted, ignored: [] },
        staged: await stagedAt(repo, index),
        unseen: [...unseen, ...submodules, ...hidden].filter((path) => !stored.has(path)),
      };
      const name = freeName(old.name, all);
      const tree = await writeTree(project, name, { source, cache, listing, manifest });
      cache = { ...cache, tree, known: listing };
      const after = all.findIndex(({ migrated, at }) => migrated || at <= old.at);
      writeCatalog(project, all.toSpliced(after < 0 ? all.length : after, 0, { ...old, name, tree, migrated: true }));
    }
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}

/** Returns the paths of the submodules. */
async function checkOut(source: Repository, ref: string, verbatim: Map<RawPath, number>): Promise<RawPath[]> {
  const plain = ['core.sparseCheckout=false', 'core.splitIndex=false', 'core.fsmonitor=', 'core.hooksPath=/dev/null'];
  const settings = plain.flatMap((setting) => ['-c', setting]);
  await git(source, [...settings, 'read-tree', '--reset', '-u', '--no-recurse-submodules', ref]);
  const entries = splitZ(await git(source, ['ls-tree', '-r', '-z', ref])).map((line) => {
    const [, mode = '', oid = '', path = ''] = /^(\d+) \w+ (\w+)\t(.*)$/s.exec(line) ?? [];
    return { mode, oid, path };
  });
  const own = entries.filter(({ path }) => verbatim.has(path));
  for await (const [{ path, mode }, bytes] of readBlobs(source, own)) {
    const file = onDisk(source.top, path);
    rmSync(file, { force: true });
    if (mode === SYMLINK) symlinkSync(bytes, file);
    else {
      writeFileSync(file, bytes, { mode: 0o600 });
      chmodSync(file, verbatim.get(path) ?? 0o600);
    }
  }
  return entries.filter(({ mode }) => mode === SUBMODULE).map(({ path }) => path);
}

async function stagedAt(repo: Repository, commit: string): Promise<Staged[]> {
  const output = await git(repo, ['diff-tree', '-r', '-z', '--root', '--ignore-submodules=none', commit, '--']);
  return [...output.matchAll(/:\d+ (\d+) \w+ (\w+) \w+\0([^\0]+)\0/g)].map(([, mode, oid, path = '']) => ({
    path,
    entry: entry(mode, oid),
  }));
}

/** Format 1 did not see edits under `skip-worktree` or `assume-unchanged`, so it must not overwrite them. */
async function hiddenFiles(project: Project): Promise<RawPath[]> {
  const listed = existsSync(project.top) ? await git(project, ['ls-files', '-v', '-z']).catch(() => '') : '';
  return splitZ(listed)
    .filter((line) => !/^[HM]/.test(line))
    .map((line) => line.slice(2));
}
