import { utimesSync } from 'node:fs';
import * as v from 'valibot';
import { sameItem } from '../snapshots/differences.ts';
import { jobDir, jobFile } from '../state/paths.ts';
import { Failure, messageOf } from '../system/errors.ts';
import { changedAt, listDir, readText, writeAtomic } from '../system/files.ts';
import { hashName } from '../system/hash.ts';
import { parseJson } from '../system/json.ts';
import { Position } from './position.ts';

const text = v.string();
const Item = v.object({ kind: v.picklist(['file', 'link', 'folder']), permissions: v.number(), oid: text });

const FileMove = v.object({
  path: text,
  from: v.optional(Item),
  to: v.optional(Item),
  ignored: v.boolean(),
  inGitFolder: v.boolean(),
});
export type FileMove = v.InferOutput<typeof FileMove>;

/** One stretch in which overtime or its agent changed the project. All that happens between moves is the user's. */
const Move = v.object({
  by: v.picklist(['checkpoint', 'attempt', 'undo', 'redo']),
  at: v.number(),
  /** The snapshots from before and after. The store keeps what a job's files name. */
  before: text,
  after: v.optional(text),
  /** Missing outside git. */
  from: v.optional(Position),
  to: v.optional(Position),
  /** Those made in the move, not fetched; newest first. */
  commits: v.array(text),
  /** Those of them that somebody else made meanwhile. */
  theirs: v.optional(v.array(text)),
  files: v.array(FileMove),
  /** Files that changed in a lull, or once a killed run was no longer seen alive, and so count as the user's. */
  unclaimed: v.optional(v.array(text)),
  /** Those of them that the run had committed, so that both changed them. */
  disputed: v.optional(v.array(text)),
  /** Under way, or killed. An open checkpoint or attempt has only its start; an open undo is yet to be carried out. */
  open: v.boolean(),
  /** When an open move is known to have been over. */
  until: v.optional(v.number()),
});
export type Move = v.InferOutput<typeof Move>;

const Moves = v.object({
  version: v.literal(1, 'written by a newer overtime'),
  added: v.optional(text),
  moves: v.array(Move),
});

/** How often a move under way shows that it is alive. After a crash, this is all that is in doubt. */
export const PULSE = 250;

/** Those in the project, or in the folder `added` to its session. Oldest first. Undefined if none was ever recorded. */
export function readMoves(id: string, added?: string): Move[] | undefined {
  return readFile(id, movesFile(id, added))?.moves;
}

export function saveMoves(id: string, moves: Move[], added?: string): void {
  writeAtomic(movesFile(id, added), JSON.stringify({ version: 1, added, moves }));
}

/** The added folders in which the job has moves. */
export function foldersWithMoves(id: string): string[] {
  const names = listDir(jobDir(id)).filter((name) => /^moves-\w+\.json$/.test(name));
  return names.flatMap((name) => readFile(id, `${jobDir(id)}/${name}`)?.added ?? []).sort();
}

export function markAlive(id: string, added?: string): void {
  const now = new Date();
  utimesSync(movesFile(id, added), now, now);
}

/** By this time the open move would have shown itself again, had it been alive. */
export function aliveUntil(id: string, added?: string): number {
  return changedAt(movesFile(id, added)) + PULSE;
}

export function isUndone(id: string): boolean {
  const last = readMoves(id)?.at(-1);
  return last?.by === 'undo' && !last.open;
}

/** The index of the last undo that was not taken back, or -1. */
export function lastUndoIn(moves: Move[]): number {
  return moves.findLastIndex((move, index) => move.by === 'undo' && moves[index + 1]?.by !== 'redo');
}

export function isWork({ by }: Move): boolean {
  return by === 'checkpoint' || by === 'attempt';
}

/** Each file as the first of `moves` found it and the last left it, unless that is the same. */
export function netFiles(moves: Move[]): FileMove[] {
  const net = new Map<string, FileMove>();
  for (const file of moves.flatMap(({ files }) => files)) {
    net.set(file.path, { ...file, from: (net.get(file.path) ?? file).from });
  }
  return [...net.values()].filter(({ from, to }) => !sameItem(from, to));
}

/** Whether people would call it a file of the project: no folder, and nothing inside a nested `.git`. */
export function isPlainFile({ from, to, inGitFolder }: FileMove): boolean {
  return !inGitFolder && [from, to].some((item) => item && item.kind !== 'folder');
}

export function changeOf({ from, to }: FileMove): 'added' | 'changed' | 'removed' {
  return !from || from.kind === 'folder' ? 'added' : !to || to.kind === 'folder' ? 'removed' : 'changed';
}

export function movesFile(id: string, added?: string): string {
  return jobFile(id, added ? `moves-${hashName(added)}.json` : 'moves.json');
}

function readFile(id: string, file: string): v.InferOutput<typeof Moves> | undefined {
  const stored = readText(file);
  try {
    return stored === undefined ? undefined : parseJson(Moves, stored);
  } catch (error) {
    throw new Failure(`Cannot read what job ${id} changed, in ${file}: ${messageOf(error)}`);
  }
}
