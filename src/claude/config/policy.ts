import { existsSync } from 'node:fs';
import { userInfo } from 'node:os';
import { join } from 'node:path';
import { execa } from 'execa';
import { listDir, readText } from '../../system/files.ts';
import { isObject, tryJson } from '../../system/json.ts';
import { claudeDir } from './folders.ts';
import { managedFolder, splitBom } from './settings-file.ts';

type Policy = { path: string; settings: Record<string, unknown> };

const PROFILES = '/Library/Managed Preferences';
const PROFILE = 'com.anthropic.claudecode.plist';

/** An organisation's settings that outrank managed-settings.json, strongest first: the server's, a Mac's profiles, drop-ins. */
export async function policies(managed = managedFolder(), profiles = PROFILES): Promise<Policy[]> {
  const dropIns = join(managed, 'managed-settings.d');
  const names = listDir(dropIns).filter((name) => /^[^.].*\.json$/.test(name));
  const paths = [
    join(claudeDir(), 'remote-settings.json'),
    join(profiles, userInfo().username, PROFILE),
    join(profiles, PROFILE),
    ...names
      .sort()
      .reverse()
      .map((name) => join(dropIns, name)),
  ];
  const found = await Promise.all(paths.filter((path) => existsSync(path)).map(readPolicy));
  return found.flat();
}

async function readPolicy(path: string): Promise<Policy[]> {
  const text = path.endsWith('.plist')
    ? (await execa('plutil', ['-convert', 'json', '-o', '-', path], { reject: false })).stdout
    : readText(path);
  const settings = tryJson(splitBom(text).json);
  return isObject(settings) ? [{ path, settings }] : [];
}
