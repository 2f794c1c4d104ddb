import { createHash } from 'node:crypto';
import { readFileSync, readlinkSync } from 'node:fs';
import { locateNested, type Repository } from '../git/git.ts';
import { childOf, lookAt, onDisk, type RawPath } from '../git/paths.ts';
import { type Change, readStatus } from '../git/status.ts';
import { type Project, projectAt } from './project.ts';
import { emptyCache } from './store/cache.ts';
import { survey } from './store/survey.ts';
import { attempt, TooManyFiles } from './store/walk.ts';

const MOST_BYTES_READ = 50 * 1024 * 1024;

/**
 * Changes when HEAD or any content that git does not ignore does. Bulk is judged by its size and time.
 * Undefined where there can be no snapshot either.
 */
export async function fingerprint(dir: string, env?: NodeJS.ProcessEnv): Promise<string | undefined> {
  const project = await projectAt(dir, env);
  if (!project) return undefined;
  return 'gitDir' in project ? ofWorkTree(project) : ofFolder(project);
}

async function ofWorkTree(repo: Repository): Promise<string> {
  const { head, changes } = await readStatus(repo);
  const same = new Set(changes.filter((change) => isOnlyUnstaged(repo.top, change)).map(({ path }) => path));
  const paths = changes.map(({ path }) => path).filter((path) => !same.has(path));
  const nested: string[] = [];
  for (const path of paths) {
    const inner = await locateNested(repo, path);
    if (inner) nested.push(await ofWorkTree(inner));
  }
  return digest(repo.top, paths, [head, nested]);
}

/** After `git rm --cached`, git lists a file that is still as it was committed. */
function isOnlyUnstaged(top: string, { path, committed, staged }: Change): boolean {
  const stats = committed && !staged ? lookAt(top, path) : undefined;
  if (!stats?.isFile() || stats.size > MOST_BYTES_READ) return false;
  const hash = createHash(committed?.oid.length === 64 ? 'sha256' : 'sha1').update(`blob ${stats.size}\0`);
  return attempt(() => hash.update(readFileSync(onDisk(top, path)))) && hash.digest('hex') === committed?.oid;
}

function ofFolder(project: Project): string | undefined {
  try {
    const { listing, tooLarge } = survey(project, emptyCache(), undefined);
    const paths = [...listing].flatMap(([folder, { files }]) => files.map(([name]) => childOf(folder, name)));
    return digest(project.top, [...paths, ...tooLarge], []);
  } catch (error) {
    if (error instanceof TooManyFiles) return undefined;
    throw error;
  }
}

function digest(top: string, paths: RawPath[], more: unknown): string {
  const hash = createHash('sha256').update(JSON.stringify(more));
  let room = MOST_BYTES_READ;
  for (const path of [...new Set(paths)].sort()) {
    hash.update(`\0${path}\0`);
    attempt(() => {
      const stats = lookAt(top, path);
      if (stats?.isSymbolicLink()) hash.update(readlinkSync(onDisk(top, path), 'buffer'));
      if (!stats?.isFile()) return;
      hash.update(`${stats.mode} ${stats.size} `);
      if (stats.size > room) hash.update(String(stats.mtimeMs));
      else {
        room -= stats.size;
        hash.update(readFileSync(onDisk(top, path)));
      }
    });
  }
  return hash.digest('hex');
}
