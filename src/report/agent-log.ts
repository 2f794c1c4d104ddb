import { closeSync, constants, openSync, readSync } from 'node:fs';
import { lookAt, onDisk } from '../git/paths.ts';
import { MINUTE } from '../system/clock.ts';

export type AgentLog = {
  text: string;
  /** Whether this is only the end of the file. */
  cut: boolean;
  /** Somebody, perhaps a later run, has written to it since. */
  changedSince: boolean;
};

export const LOG_PATH = '.claude/overtime-log.md';
const MOST_BYTES = 32 * 1024;

/** The end of the log, if it was written to after the run began. A link could lead to any file, so none is followed. */
export function readAgentLog(top: string, from: number, to: number): AgentLog | undefined {
  const stats = lookAt(top, '.claude')?.isDirectory() ? lookAt(top, LOG_PATH) : undefined;
  if (!stats?.isFile() || stats.mtimeMs < from) return undefined;
  const file = openSync(onDisk(top, LOG_PATH), constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
  try {
    const start = Math.max(0, stats.size - MOST_BYTES);
    const bytes = Buffer.alloc(MOST_BYTES);
    const tail = bytes.toString('utf8', 0, readSync(file, bytes, 0, MOST_BYTES, start));
    const text = (start > 0 ? tail.slice(tail.trimEnd().indexOf('\n') + 1) : tail).trim();
    return text ? { text, cut: start > 0, changedSince: stats.mtimeMs > to + MINUTE } : undefined;
  } finally {
    closeSync(file);
  }
}
