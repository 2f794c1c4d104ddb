import { rmSync } from 'node:fs';
import { basename, join } from 'node:path';
import * as v from 'valibot';
import { stateFile } from '../state/paths.ts';
import { SECOND } from '../system/clock.ts';
import { changedAt, listDir, readText, writeAtomic } from '../system/files.ts';
import { parseIfValid } from '../system/json.ts';
import { withLock } from '../system/lock.ts';

const text = v.string();

/** A work tree that overtime has made. One with work in it outlives its job's record. */
const Worktree = v.object({
  version: v.literal(1),
  path: text,
  checkout: text,
  commonDir: text,
  branch: text,
  from: v.optional(text),
  base: text,
  /** The last job to work there. */
  job: text,
  /** A file that has not changed since is as overtime put it there. */
  madeAt: v.number(),
  /** Set once the job has ended: when it was last found neither merged nor old, or with something to lose. */
  lookedAt: v.optional(v.number()),
});
export type Worktree = v.InferOutput<typeof Worktree>;

export function registered(path: string): Worktree | undefined {
  return parseIfValid(Worktree, readText(fileOf(path)));
}

export function allRegistered(): Worktree[] {
  return listDir(stateFile('worktrees')).flatMap(
    (name) => (name.endsWith('.json') && registered(name.slice(0, -5))) || [],
  );
}

export function register(worktree: Worktree, durable = true): void {
  writeAtomic(fileOf(worktree.path), JSON.stringify(worktree), { durable });
}

export function unregister(path: string): void {
  rmSync(fileOf(path), { force: true });
}

/** Keeps others from making or removing this work tree meanwhile. */
export function withWorktreeLock<T>(path: string, work: () => Promise<T>): Promise<T> {
  return withLock(fileOf(path), work);
}

/** A holder that is alive renews its lock every few seconds. */
export function isWorktreeLocked(path: string): boolean {
  return Date.now() - changedAt(`${fileOf(path)}.lock`) < 10 * SECOND;
}

function fileOf(path: string): string {
  return join(stateFile('worktrees'), `${basename(path)}.json`);
}
