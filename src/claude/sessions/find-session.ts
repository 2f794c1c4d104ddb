import { createReadStream, existsSync, realpathSync, statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { Failure, Misuse } from '../../system/errors.ts';
import { listDir } from '../../system/files.ts';
import { claudeDir } from '../config/folders.ts';
import { parseRow } from '../transcript/rows.ts';
import type { Session } from './session.ts';

/** Claude Code cuts a project folder's name here, and adds a hash. */
const LONGEST_NAME = 200;

/** The session with this id or unique prefix; with no id, the latest one of the folder. */
export function findSession({ id, cwd }: { id?: string; cwd: string }): Session {
  if (id === undefined) {
    const session = latestSession(cwd);
    if (session) return session;
    throw new Failure(
      `No Claude Code session has run in ${cwd}. Run this in the project's folder, or give --session ID.`,
    );
  }
  const matches = sessionsWithId(id.trim().toLowerCase());
  const ids = new Set(matches.map((session) => session.id));
  if (ids.size > 1) throw new Misuse(`"${id}" begins ${ids.size} session ids. Give more of it.`);
  const match = latest(matches);
  if (!match)
    throw new Failure(`No Claude Code session "${id}" in ${projectsDir()}. /status in a session shows its id.`);
  return match;
}

/** The latest session of this folder, or of the nearest one above it in the same repository. */
export function latestSession(cwd: string): Session | undefined {
  const folders = listDir(projectsDir());
  for (const dir of foldersAround(cwd)) {
    const names = [dir, dir.normalize('NFC')].map(folderName);
    const own = (folder: string): boolean =>
      names.some((name) => (name.length < LONGEST_NAME ? folder === name : folder.startsWith(name)));
    const match = latest(sessionsIn(folders.filter(own)));
    if (match) return match;
  }
  return undefined;
}

export function sessionsWithId(prefix: string): Session[] {
  return sessionsIn(listDir(projectsDir())).filter((session) => session.id.startsWith(prefix));
}

/** The folder, and those above it in the same repository. */
export function foldersAround(cwd: string): string[] {
  const dir = realpathSync(cwd);
  return insideRepository(dir) ? [dir, ...foldersAround(dirname(dir))] : [dir];
}

/** Where Claude Code keeps the transcripts of sessions started in `dir`. */
export function projectFolder(dir: string): string {
  // Only on macOS does it compose an accent with its letter.
  return join(projectsDir(), folderName(process.platform === 'darwin' ? dir.normalize('NFC') : dir));
}

/** The worktree of Claude Code's that a session has entered. Any other change of folder is a mere `cd`. */
export function worktreeAround(cwd: string | undefined): string | undefined {
  return /^.*\/\.claude\/worktrees\/[^/]+/s.exec(cwd ?? '')?.[0];
}

/** The folder that a session was first started in. */
export async function startingFolder(transcript: string): Promise<string | undefined> {
  if (!existsSync(transcript)) return undefined;
  // Read as UTF-8, a row would also end at U+2028.
  const input = createReadStream(transcript, 'latin1');
  try {
    const { createInterface } = await import('node:readline');
    for await (const line of createInterface({ input })) {
      const cwd = line.includes('"cwd":') && parseRow(Buffer.from(line, 'latin1').toString())?.cwd;
      if (cwd) return cwd;
    }
    return undefined;
  } finally {
    input.destroy();
  }
}

function folderName(dir: string): string {
  return dir.replace(/[^a-zA-Z0-9]/g, '-').slice(0, LONGEST_NAME);
}

function projectsDir(): string {
  return join(claudeDir(), 'projects');
}

function sessionsIn(folders: string[]): Session[] {
  return folders.flatMap((folder) =>
    listDir(join(projectsDir(), folder))
      .filter((file) => file.endsWith('.jsonl') && !file.startsWith('agent-'))
      .map((file) => ({ id: basename(file, '.jsonl'), transcript: join(projectsDir(), folder, file) })),
  );
}

function latest(sessions: Session[]): Session | undefined {
  const timed = sessions.map((session) => ({ session, at: statSync(session.transcript).mtimeMs }));
  return timed.sort((a, b) => b.at - a.at)[0]?.session;
}

/** Whether a repository's top lies above `dir`. The search stops there: a session in the home folder is no match. */
function insideRepository(dir: string): boolean {
  if (existsSync(join(dir, '.git')) || dir === dirname(dir)) return false;
  return existsSync(join(dirname(dir), '.git')) || insideRepository(dirname(dir));
}
