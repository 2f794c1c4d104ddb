import { existsSync, rmSync } from 'node:fs';
import * as v from 'valibot';
import { Launch } from '../claude/command-line/launch.ts';
import { Session } from '../claude/sessions/session.ts';
import { sessionFile } from '../state/paths.ts';
import { readText, writeAtomic } from '../system/files.ts';
import { parseIfValid } from '../system/json.ts';
import { ProcessId } from '../system/processes.ts';

const Moment = v.object({ at: v.number() });

/** What hooks tell the step, and the step tells hooks, about a session. One file each, so writers never collide. */
const NOTES = {
  /** Its newest job. */
  job: v.object({ id: v.string() }),
  /** A run has taken the conversation over, so what a terminal shows of it is stale. units/hook.sh tests for this. */
  handover: v.object({ jobId: v.string(), to: Session }),
  /** The limit that overtime has already acted on. */
  limit: v.object({ ...Moment.entries, resetsAt: v.optional(v.number()) }),
  /** The conversation that this empty session's terminal has let go of for a run. */
  parked: v.object({ ...Moment.entries, session: Session }),
  cleared: Moment,
  /** `/overtime cancel` was typed, which stops a wrapper too. */
  cancelled: Moment,
  exited: Moment,
  /** One of our slash commands was typed, which silently cancels Claude Code's own wait. */
  command: Moment,
  /** The folder and the flags that it was last opened with. */
  launch: v.object({ ...Launch.entries, folder: v.optional(v.string()) }),
  /** Its permission mode. The transcript can be a whole turn behind. */
  mode: v.object({ ...Moment.entries, name: v.string() }),
  /** The `overtime-ctl wrap` that will type the resume. */
  wrapper: ProcessId,
};

type Name = keyof typeof NOTES;
type Note<N extends Name> = v.InferOutput<(typeof NOTES)[N]>;

export function readNote<N extends Name>(sessionId: string, name: N): Note<N> | undefined {
  const path = pathOf(sessionId, name);
  // Most notes are absent, and a failed read costs ten times a test.
  return existsSync(path) ? parseIfValid(NOTES[name], readText(path)) : undefined;
}

export function writeNote<N extends Name>(sessionId: string, name: N, note: Note<N>): void {
  writeAtomic(pathOf(sessionId, name), JSON.stringify({ version: 1, ...note }));
}

export function removeNote(sessionId: string, name: Name): void {
  rmSync(pathOf(sessionId, name), { force: true });
}

function pathOf(sessionId: string, name: Name): string {
  return sessionFile(sessionId, `${name}.json`);
}
