import { existsSync } from 'node:fs';
import module from 'node:module';
import { stateDir, stateFile } from './paths.ts';

/** Node has one from 22.8. Its default folder is a temporary one, which a run's commands could write to. */
export function useCompileCache(): void {
  // Node would make the state folder, and readable by all.
  if (!existsSync(stateDir())) return;
  (module as { enableCompileCache?(folder: string): void }).enableCompileCache?.(stateFile('compile-cache'));
}
