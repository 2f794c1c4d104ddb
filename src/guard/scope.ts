import { join, resolve } from 'node:path';
import { claudeDir, claudeStateFile } from '../claude/config/folders.ts';
import { stateDir } from '../state/paths.ts';
import { configHome, homeDir, packageFile } from '../system/folders.ts';
import { isWithin } from '../system/paths.ts';
import { realPath } from './paths.ts';

/** Where a run works. Paths are absolute, with symbolic links resolved. */
export type Scope = {
  /** The top of the work tree. */
  project: string;
  addedDirs: string[];
  cwd: string;
  home: string;
  env: Record<string, string | undefined>;
  /** The agent may read these but not change them, even inside the project. */
  protectedPaths: string[];
  /** What no snapshot holds: files, or whole folders. */
  unsaved?: string[];
  /** What has been created in such a folder since this time is the run's own. */
  since?: number;
  /** The beginnings of commands that may wipe data. */
  allow?: string[];
  /** Claude Code's allow rules, as they were when the job was made. */
  allowRules?: string[];
};

type Terms = Pick<Scope, 'unsaved' | 'since' | 'allow' | 'allowRules'>;

export function scopeFor(project: string, cwd: string, addedDirs: string[], terms: Terms = {}): Scope {
  const real = (path: string): string => realPath(resolve(path));
  const top = real(project);
  const home = real(homeDir());
  const ownPackage = real(packageFile());
  const ownFiles = [
    stateDir(),
    join(configHome(), 'overtime'),
    join(claudeDir(), 'settings.json'),
    join(claudeDir(), 'settings.local.json'),
    claudeStateFile(),
  ].map(real);
  return {
    ...terms,
    unsaved: terms.unsaved?.map(real),
    project: top,
    addedDirs: addedDirs.map(real),
    cwd: real(cwd),
    home,
    env: process.env,
    // Someone whose project is overtime itself must be able to edit it.
    protectedPaths: isWithin(top, ownPackage) ? ownFiles : [...ownFiles, ownPackage],
  };
}
