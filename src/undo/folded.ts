import type { RawPath } from '../git/paths.ts';
import { databaseOf } from '../snapshots/databases.ts';
import { type Difference, type Item, sameItem } from '../snapshots/differences.ts';
import type { Project } from '../snapshots/project.ts';
import { readBlobs } from '../snapshots/store/objects.ts';
import { isSqlite, withLogFolded } from '../snapshots/store/sqlite.ts';
import { storeOf } from '../snapshots/store.ts';
import type { FileMove, Move } from './moves.ts';

/**
 * A server that stops folds its log into its SQLite database, which changes both files and no data. That counts as part
 * of the move. `since` leads from the move's start to now, and `planned` takes the later moves back.
 */
export async function withFoldedLogs(
  project: Project,
  move: Move,
  since: Difference[],
  planned: Map<RawPath, FileMove>,
): Promise<Move> {
  const files = new Map(move.files.map((file) => [file.path, file]));
  const changed = new Map(since.map((file) => [file.path, file]));
  const written = new Set(move.files.flatMap(({ path }) => (path.endsWith('-shm') ? [] : databaseOf(path))));
  const sidesOf = (path: RawPath): { left?: Item; now?: FileMove } => {
    const [own, other, later] = [files.get(path), changed.get(path), planned.get(path)];
    const known = own ?? other ?? later;
    if (!known) return {};
    const { from } = known;
    const holder = later ?? other;
    return { left: own ? own.to : from, now: { ...known, from, to: holder ? holder.to : from } };
  };
  for (const path of written) {
    const [database, log] = [sidesOf(path), sidesOf(`${path}-wal`)];
    if (!database.now || sameItem(log.left, log.now?.to)) continue;
    const left = await contentsOf(project, database.left, log.left);
    const now = left && (await contentsOf(project, database.now.to, log.now?.to));
    if (!left || !now?.equals(left)) continue;
    for (const part of [database.now, log.now]) if (part) files.set(part.path, part);
  }
  return { ...move, files: [...files.values()] };
}

async function contentsOf(project: Project, database?: Item, log?: Item): Promise<Buffer | undefined> {
  if (database?.kind !== 'file') return undefined;
  const parts: Buffer[] = [];
  for await (const [, bytes] of readBlobs(storeOf(project), log ? [database, log] : [database])) parts.push(bytes);
  const [main, rest] = parts;
  return main && isSqlite(main) ? withLogFolded(main, rest) : undefined;
}
