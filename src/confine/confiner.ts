import { delimiter } from 'node:path';
import which from 'which';
import { Failure } from '../system/errors.ts';
import { landlock } from './landlock.ts';
import { seatbelt } from './seatbelt.ts';

/** An operating system's way to keep a program, and all that it starts, from writing outside some folders. */
export type Confiner = {
  name: string;
  /** The words to put before the program. `find` gives the path of a system tool. */
  words(folders: string[], find: (tool: string) => string): string[];
  /** Variables that those words need. */
  exports?: Record<string, string>;
  /** Whether it can start inside Claude Code's own sandbox. */
  nests: boolean;
};

/** This machine's confiner, for these folders. */
export function confinerFor(folders: string[], path = ''): Omit<Confiner, 'words'> & { words: string[] } {
  // The system's own come first: a version manager's shim would slow every command.
  const options = { path: ['/usr/bin', '/bin', path].join(delimiter), nothrow: true } as const;
  const find = (tool: string): string => {
    const found = which.sync(tool, options);
    if (!found) throw new Failure(`${tool} is not installed`);
    return found;
  };
  const confiner = which.sync('sandbox-exec', options) ? seatbelt : landlock;
  return { ...confiner, words: confiner.words(folders, find) };
}
