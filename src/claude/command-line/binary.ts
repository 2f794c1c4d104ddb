import { resolve } from 'node:path';
import which from 'which';
import { Failure } from '../../system/errors.ts';

/** The path as PATH gives it. Its link is left unresolved, because the target changes with every update. */
export function findClaude(configured: string | undefined, path = process.env.PATH): string {
  const found = which.sync(configured ?? 'claude', { path, nothrow: true });
  if (found) return resolve(found);
  throw new Failure(
    configured
      ? `Cannot run ${configured}, which CLAUDE_RESUME_BIN or the claudeBin setting names.`
      : 'Cannot find `claude` on PATH. Install Claude Code, or name it: overtime-ctl config set claudeBin PATH',
  );
}
