import module from 'node:module';
import { stateFile } from './paths.ts';

/** Node has one from 22.8. Its default folder is a temporary one, which a run's commands could write to. */
export function useCompileCache(): void {
  (module as { enableCompileCache?(folder: string): void }).enableCompileCache?.(stateFile('compile-cache'));
}
