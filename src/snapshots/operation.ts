import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Repository } from './git.ts';

const MARKERS = {
  'rebase-merge': 'rebase',
  'rebase-apply/applying': 'patch series (git am)',
  'rebase-apply': 'rebase',
  MERGE_HEAD: 'merge',
  CHERRY_PICK_HEAD: 'cherry-pick',
  REVERT_HEAD: 'revert',
  sequencer: 'cherry-pick or revert',
  BISECT_LOG: 'bisect',
};

/** The git operation that the user is in the middle of, if any. */
export function operationInProgress({ gitDir }: Repository): string | undefined {
  return Object.entries(MARKERS).find(([marker]) => existsSync(join(gitDir, marker)))?.[1];
}
