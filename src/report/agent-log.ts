import { closeSync, constants, fstatSync, openSync, type PathLike, readSync } from 'node:fs';
import { AGENT_LOG } from '../git/own-files.ts';
import { lookAt, onDisk } from '../git/paths.ts';
import { jobFile } from '../state/paths.ts';
import { MINUTE } from '../system/clock.ts';
import { unlessMissing } from '../system/files.ts';

export type AgentLog = {
  text: string;
  /** Whether this is only the end of the file. */
  cut: boolean;
  /** Somebody, perhaps a later run, has written to it since. */
  changedSince: boolean;
};

const MOST_BYTES = 32 * 1024;

/** The end of the log, if it was written to after the run began. A link could lead to any file, so none is followed. */
export function readAgentLog(top: string, from: number, to: number): AgentLog | undefined {
  const stats = lookAt(top, '.claude')?.isDirectory() ? lookAt(top, AGENT_LOG) : undefined;
  if (!stats?.isFile() || stats.mtimeMs < from) return undefined;
  return readEnd(onDisk(top, AGENT_LOG), stats.mtimeMs > to + MINUTE);
}

/** The copy that was made when a task's work tree was removed. */
export function readKeptLog(id: string): AgentLog | undefined {
  return unlessMissing(() => readEnd(jobFile(id, 'agent-log.md'), false));
}

function readEnd(path: PathLike, changedSince: boolean): AgentLog | undefined {
  const file = openSync(path, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
  try {
    const start = Math.max(0, fstatSync(file).size - MOST_BYTES);
    const bytes = Buffer.alloc(MOST_BYTES);
    const tail = bytes.toString('utf8', 0, readSync(file, bytes, 0, MOST_BYTES, start));
    const text = (start > 0 ? tail.slice(tail.trimEnd().indexOf('\n') + 1) : tail).trim();
    return text ? { text, cut: start > 0, changedSince } : undefined;
  } finally {
    closeSync(file);
  }
}
