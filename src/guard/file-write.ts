import { claudeDir } from '../claude/config/folders.ts';
import { isWithin } from '../system/paths.ts';
import { MAX_PATH, realPath, segments } from './paths.ts';
import { checkProtected, entryPath, refuseUnsaved, tempFolders, unsavedAt, workFolders } from './places.ts';
import { LEAVE_TO_USER, refuse } from './refusal.ts';
import type { Scope } from './scope.ts';
import { shown } from './shell/gaps.ts';

const RUN_NOTES = ['.claude/overtime-log.md', '.claude/RESUME.md'];

/** Whether `path` is one of the two files in `.claude/` that the agent keeps, and not a link to somewhere else. */
export function isRunNote(path: string, scope: Scope): boolean {
  if (path.length > MAX_PATH) return false;
  const real = realPath(absolute(path, scope));
  return RUN_NOTES.some((note) => real === `${scope.project}/${note}`);
}

/** The file that this call of a file tool would change, if no snapshot holds it. */
export function unsavedTarget(input: Record<string, unknown>, scope: Scope): string | undefined {
  const given = input.file_path ?? input.notebook_path;
  if (typeof given !== 'string' || given.length > MAX_PATH || isRunNote(given, scope)) return undefined;
  const path = realPath(absolute(given, scope));
  return !isClaudesOwn(path, scope) && unsavedAt(path, scope) ? path : undefined;
}

/** Judges the path that one of Claude Code's file tools is about to write. */
export function checkFileWrite(given: string, scope: Scope): void {
  if (given.length > MAX_PATH) refuse('unreadable', `No path is over ${MAX_PATH} characters long. Give a shorter one.`);
  if (isRunNote(given, scope)) return;
  const path = realPath(absolute(given, scope));
  for (const name of [path, entryPath(absolute(given, scope))]) checkProtected(name, false, scope);
  if (isClaudesOwn(path, scope)) return;
  if (unsavedAt(path, scope)) refuseUnsaved(path);
  const [folder] = workFolders(scope)
    .filter((candidate) => isWithin(path, candidate))
    .sort((a, b) => b.length - a.length);
  if (folder === undefined) {
    refuse('outside', `${shown(path)} is outside the project. Write only inside ${scope.project}. ${LEAVE_TO_USER}`);
  }
  // Subagents get their own work trees under .claude/worktrees/. macOS ignores case in names.
  const names = segments(
    path
      .slice(folder.length)
      .replace(/^\/\.claude\/worktrees\/[^/]+\//, '')
      .toLowerCase(),
  );
  if (names.includes('.git')) {
    refuse('tamper', `${shown(path)} belongs to git. Change the repository only through git commands.`);
  }
  if (names.includes('.claude')) {
    refuse(
      'tamper',
      `${shown(path)} configures Claude Code. In .claude/ you may write only ${RUN_NOTES.join(' and ')}, at the top of the project. ${LEAVE_TO_USER}`,
    );
  }
}

/** Claude Code's plans, memory and per-session scratch folders. */
function isClaudesOwn(path: string, scope: Scope): boolean {
  const holds = (folder: string, pattern: RegExp): boolean =>
    isWithin(path, folder) && pattern.test(path.slice(folder.length));
  const moved = scope.env.CLAUDE_CODE_TMPDIR;
  return (
    holds(realPath(claudeDir()), /^\/(plans|agent-memory|projects\/[^/]+\/memory)\//) ||
    [...tempFolders(scope), ...(moved ? [realPath(moved)] : [])].some((folder) => holds(folder, /^\/claude(-\d+)?\//))
  );
}

function absolute(path: string, { home, cwd }: Scope): string {
  if (path.startsWith('~/')) return home + path.slice(1);
  return path.startsWith('/') ? path : `${cwd}/${path}`;
}
