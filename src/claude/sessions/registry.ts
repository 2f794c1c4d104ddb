import { uptime } from 'node:os';
import { join } from 'node:path';
import * as v from 'valibot';
import { MINUTE, SECOND } from '../../system/clock.ts';
import { listDir, readText } from '../../system/files.ts';
import { parseIfValid } from '../../system/json.ts';
import { identify } from '../../system/processes.ts';
import { claudeDir } from '../config/folders.ts';

const Entry = v.object({
  pid: v.number(),
  sessionId: v.string(),
  cwd: v.string(),
  startedAt: v.number(),
  procStart: v.optional(v.string()),
  status: v.optional(v.string()),
  waitingFor: v.optional(v.string()),
  entrypoint: v.optional(v.string()),
});

export type OpenSession = { id: string; cwd: string; startedAt: number; doing: 'busy' | 'permission' | 'idle' };

/** The sessions that some Claude Code has open now. */
export function openSessions(): OpenSession[] {
  return registeredPids()
    .map(entryOf)
    .flatMap((entry) => (entry && isRunning(entry) ? [describe(entry)] : []));
}

/** Some may be of processes that were killed. */
export function registeredPids(): number[] {
  return listDir(join(claudeDir(), 'sessions')).flatMap((name) => /^\d+(?=\.json$)/.exec(name)?.map(Number) ?? []);
}

/** The session of a process that is known to be alive. */
export function sessionOfProcess(pid: number): OpenSession | undefined {
  const entry = entryOf(pid);
  return entry && describe(entry);
}

function entryOf(pid: number): v.InferOutput<typeof Entry> | undefined {
  return parseIfValid(Entry, readText(join(claudeDir(), 'sessions', `${pid}.json`)));
}

function describe(entry: v.InferOutput<typeof Entry>): OpenSession {
  return { id: entry.sessionId, cwd: entry.cwd, startedAt: entry.startedAt, doing: doingOf(entry) };
}

/** An entry outlives a killed process, whose pid another may have by now. */
function isRunning({ pid, procStart, startedAt }: v.InferOutput<typeof Entry>): boolean {
  const found = identify(pid);
  if (!found || startedAt < Date.now() - uptime() * SECOND - MINUTE) return false;
  return process.platform !== 'linux' || !procStart || found.start.endsWith(`/${procStart}`);
}

function doingOf({ status, waitingFor, entrypoint }: v.InferOutput<typeof Entry>): OpenSession['doing'] {
  if (status === 'busy' || entrypoint === 'sdk-cli') return 'busy';
  return status === 'waiting' && waitingFor !== 'dialog open' ? 'permission' : 'idle';
}
