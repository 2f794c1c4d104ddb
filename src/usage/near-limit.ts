import { existsSync, rmSync } from 'node:fs';
import { sessionFile } from '../state/paths.ts';
import { writeAtomic } from '../system/files.ts';
import { WARN_PERCENT } from './estimate.ts';
import type { Windows } from './windows.ts';

/** Whether a window is nearly full. The answer is left as a file, which units/hook.sh tests for. */
export function markNearLimit(sessionId: string, windows: Windows): boolean {
  const near = Object.values(windows).some((window) => window && window.percent >= WARN_PERCENT);
  const mark = sessionFile(sessionId, 'near-limit');
  if (near === existsSync(mark)) return near;
  if (near) writeAtomic(mark, '', { durable: false });
  else rmSync(mark, { force: true });
  return near;
}
