export const PATCH_FOLDER = '.claude/limit-snapshots';
export const AGENT_LOG = '.claude/overtime-log.md';
/** Followed by a job's id. Claude Code keeps its own work trees in this folder too. */
export const TASK_TREES = '.claude/worktrees/overtime-';

/** What overtime writes at the top of a work tree. */
export const OWN_FILES = [`${PATCH_FOLDER}/`, '.claude/overtime-rules.md', AGENT_LOG, '.claude/RESUME.md'];

export function isOwnFile(path: string): boolean {
  return OWN_FILES.some((own) => (own.endsWith('/') ? `${path}/`.startsWith(own) : path === own));
}
