import { join, resolve } from 'node:path';
import { homeDir } from '../../system/folders.ts';

/** What Claude Code writes there by itself, for every session: the login, the conversations and their by-products. */
export const CLAUDE_DATA = [
  ...['.credentials.json', '.claude.json', 'backups', 'history.jsonl', 'projects', 'sessions', 'session-env'],
  ...['shell-snapshots', 'file-history', 'tasks', 'todos', 'plans', 'paste-cache', 'debug', 'ide', 'rm-guard'],
  ...['statsig', 'telemetry', 'cache', 'stats-cache.json'],
];

export function claudeDir(env: NodeJS.ProcessEnv = process.env): string {
  return resolve(env.CLAUDE_CONFIG_DIR || `${homeDir(env)}/.claude`);
}

/** Claude Code's own state, such as the account. By default it lies beside `claudeDir`, not in it. */
export function claudeStateFile(): string {
  return join(process.env.CLAUDE_CONFIG_DIR || homeDir(), '.claude.json');
}

/** The folder beside a transcript that holds its subagents' transcripts and large tool results. */
export function sideDir(transcript: string): string {
  return transcript.endsWith('.jsonl') ? transcript.slice(0, -'.jsonl'.length) : transcript;
}

export function subagentsDir(transcript: string): string {
  return `${sideDir(transcript)}/subagents`;
}

export function tasksDir(sessionId: string): string {
  return join(claudeDir(), 'tasks', sessionId);
}
