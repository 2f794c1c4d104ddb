import { join } from 'node:path';

const IN_HOME = ['Documents', 'Desktop', 'Downloads', 'Library/Mobile Documents', 'Library/CloudStorage'];

/** Whether macOS lets only programs that the user has approved, such as their terminal, into this folder. */
export function isPrivateOnMac(path: string, home: string): boolean {
  const folders = [...IN_HOME.map((name) => join(home, name)), '/Volumes'];
  return folders.some((folder) => `${path}/`.toLowerCase().startsWith(`${folder.toLowerCase()}/`));
}
