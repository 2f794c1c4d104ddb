import type { Job } from '../jobs/job.ts';
import { writeAtomic } from '../system/files.ts';
import { confinerFor } from './confiner.ts';
import type { Grant } from './folders.ts';
import { prefixScript } from './prefix.ts';
import { variablesIn } from './variables.ts';

/** The prefix takes these for Claude Code's own signs, so no inherited value may stand. */
export const PINNED = { CLAUDE_PROJECT_DIR: '', SANDBOX_RUNTIME: '' };

/** Writes the job's shell prefix to `file`, and returns the name of what it confines with. */
export function writePrefix(file: string, job: Job, env: NodeJS.ProcessEnv, grant: Omit<Grant, 'env'>): string {
  const { name, words, nests, exports } = confinerFor(grant.folders, env.PATH);
  const own = variablesIn(job.project, env).all.CLAUDE_CODE_SHELL_PREFIX;
  writeAtomic(file, prefixScript({ words, nests, exports: { ...exports, ...grant.exports }, own }), { mode: 0o700 });
  return name;
}
