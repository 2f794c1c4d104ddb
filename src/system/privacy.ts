import { join } from 'node:path';
import { isWithin } from './paths.ts';

const IN_HOME = ['Documents', 'Desktop', 'Downloads', 'Library/Mobile Documents', 'Library/CloudStorage'];

/** Whether macOS lets only programs that the user has approved, such as their terminal, into this folder. */
export function isPrivateOnMac(path: string, home: string): boolean {
  const folders = [...IN_HOME.map((name) => join(home, name)), '/Volumes'];
  return folders.some((folder) => isWithin(path.toLowerCase(), folder.toLowerCase()));
}
