import { statSync } from 'node:fs';
import { join } from 'node:path';
import { findSession, projectFolder } from '../claude/sessions/find-session.ts';
import { type OpenSession, registeredPids, sessionOfProcess } from '../claude/sessions/registry.ts';
import { readActivity, readBuiltInWait } from '../claude/transcript/activity.ts';
import { isReply, isScripted, requestIn, rowsBackward, timeOf } from '../claude/transcript/rows.ts';
import type { StruckLimit } from '../jobs/job.ts';
import { limitInRecord } from '../limits/structured.ts';
import { Failure } from '../system/errors.ts';
import { descends } from '../system/processes.ts';

/** A limit that a conversation stands at. */
export type Standing = {
  limit: StruckLimit;
  /** A prompt has been sent since, by anyone. */
  answered: boolean;
  /** The user cancelled Claude Code's own wait. */
  declined?: boolean;
  scripted?: boolean;
};

/** Returns a function that gives the session now open in a process, or in the Claude Code that a launcher started below it. */
export function sessionWatch(child: number, startedAt: number): () => OpenSession | undefined {
  const strangers = new Set<number>();
  let own: number | undefined;
  const fresh = (pid: number): boolean => (sessionOfProcess(pid)?.startedAt ?? 0) >= startedAt;
  const isOwn = (pid: number): boolean => {
    if (strangers.has(pid) || !fresh(pid)) return false;
    if (descends(pid, child)) return true;
    strangers.add(pid);
    return false;
  };
  return () => {
    own ??= fresh(child) ? child : registeredPids().find(isOwn);
    return own === undefined ? undefined : sessionOfProcess(own);
  };
}

/** Undefined until the session's first prompt, and if it is not saved. */
export function transcriptOf({ id, cwd }: { id: string; cwd: string }, searchAll: boolean): string | undefined {
  const usual = join(projectFolder(cwd), `${id}.jsonl`);
  if (statSync(usual, { throwIfNoEntry: false })) return usual;
  try {
    return searchAll ? findSession({ id, cwd }).transcript : undefined;
  } catch (error) {
    if (error instanceof Failure) return undefined;
    throw error;
  }
}

export function standingIn(transcript: string, now: number): Standing | undefined {
  const { failure } = readActivity(transcript);
  const limit = failure && limitInRecord(failure, now);
  if (!limit) return undefined;
  const builtInWait = readBuiltInWait(transcript);
  return {
    limit: { ...limit, at: timeOf(failure) },
    answered: builtInWait?.state === 'fired' || promptedSince(transcript, timeOf(failure)),
    declined: builtInWait?.state === 'cancelled',
    scripted: isScripted(failure),
  };
}

export function promptedSince(transcript: string, since: number): boolean {
  for (const row of rowsBackward(transcript, ['type":"user"', 'type":"assistant"'])) {
    if (timeOf(row) <= since) break;
    if (isReply(row) || requestIn(row) !== undefined) return true;
  }
  return false;
}
