import { join } from 'node:path';
import { isWithin } from './paths.ts';

const IN_HOME = ['Documents', 'Desktop', 'Downloads', 'Library/Mobile Documents', 'Library/CloudStorage'];
const LOCAL_HOST = /^(10\.\d+|192\.168|169\.254|172\.(1[6-9]|2\d|3[01]))\.\d+\.\d+$|\.(local|lan|home\.arpa)$/i;

/** Whether macOS lets only programs that the user has approved, such as their terminal, into this folder. */
export function isPrivateOnMac(path: string, home: string): boolean {
  const folders = [...IN_HOME.map((name) => join(home, name)), '/Volumes'];
  return folders.some((folder) => isWithin(path.toLowerCase(), folder.toLowerCase()));
}

/** Whether a setting's value is a URL on the local network, which from macOS 15 a launchd job may be denied. */
export function namesLocalNetwork(value: string): boolean {
  const host = URL.canParse(value) ? new URL(value).hostname : '';
  return LOCAL_HOST.test(host);
}
