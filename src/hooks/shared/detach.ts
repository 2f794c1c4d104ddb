import type { HookInput } from '../../claude/hooks/payloads.ts';
import { packageFile } from '../../system/folders.ts';

/** Hands a limit to a process of its own. A hook is killed when its terminal closes, and must not delay an exit. */
export function reportLimit(input: HookInput): void {
  const { spawn } = process.getBuiltinModule('node:child_process');
  const worker = spawn(process.execPath, [packageFile('dist/hook-limit-struck.cjs')], {
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore'],
  });
  worker.stdin.end(JSON.stringify({ ...input, last_assistant_message: input.last_assistant_message?.slice(0, 2000) }));
  worker.unref();
}
