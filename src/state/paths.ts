import { xdgFolder } from '../system/folders.ts';
import type { JOB_FILES, SESSION_FILES, SHARED_FILES } from './table.ts';

type Name<Key> = Key extends `${infer Start}*` ? `${Start}${string}` : Key;

export type JobFile = Name<keyof typeof JOB_FILES>;
export type SessionFile = keyof typeof SESSION_FILES;

/** units/hook.sh works out the same path. */
export function stateDir(env?: NodeJS.ProcessEnv): string {
  return `${xdgFolder('XDG_STATE_HOME', '.local/state', env)}/overtime`;
}

export function stateFile(name: keyof typeof SHARED_FILES, env?: NodeJS.ProcessEnv): string {
  return `${stateDir(env)}/${name}`;
}

export function jobDir(id: string): string {
  return `${stateFile('jobs')}/${id}`;
}

export function jobFile(id: string, name: JobFile): string {
  return `${jobDir(id)}/${name}`;
}

export function sessionDir(sessionId: string): string {
  if (!/^[\w-]+$/.test(sessionId)) throw new Error(`Not a session id: ${JSON.stringify(sessionId)}`);
  return `${stateFile('sessions')}/${sessionId}`;
}

/** What belongs to a Claude Code, through all its sessions, is kept as if for a session of this id. */
export function processNotes(pid: string | number): string {
  return `process-${pid}`;
}

export function sessionFile(sessionId: string, name: SessionFile): string {
  return `${sessionDir(sessionId)}/${name}`;
}
