import { join } from 'node:path';
import { claudeDir } from './folders.ts';

/** Claude Code loads a plugin that lies among the skills, with no setting and no prompt. */
export function moduleFolder(): string {
  return join(claudeDir(), 'skills/overtime-ctl');
}
