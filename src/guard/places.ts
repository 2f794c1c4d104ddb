import { basename, dirname } from 'node:path';
import { isWithin } from '../system/paths.ts';
import { entryAt, mayBeWithin, mayContain, realPath, segments } from './paths.ts';
import { LEAVE_TO_USER, refuse } from './refusal.ts';
import type { Scope } from './scope.ts';
import { isPlain, shown } from './shell/gaps.ts';

const TEMP_FOLDERS = ['/tmp', '/var/tmp', '/private/tmp', '/private/var/tmp', '/dev/shm'];
const RUN_SETTINGS = ['settings.json', 'settings.local.json', 'overtime.json', 'overtime-rules.md'];
const UNIT_FILE = /\/(systemd\/user|Library\/LaunchAgents)\/([^/]+\/)?([^/]*overtime|\*)/;

/** The project and the folders added to it. */
export function workFolders(scope: Scope): string[] {
  return [scope.project, ...scope.addedDirs];
}

/** Scratch space. The entry of a temporary folder that leads to the project or the home folder is not. */
export function isTemp(path: string, scope: Scope): boolean {
  const kept = [scope.home, ...workFolders(scope)];
  return tempFolders(scope).some((folder) => {
    const [entry] = isWithin(path, folder) ? segments(path.slice(folder.length)) : [];
    if (entry === undefined || entry === '*' || kept.includes(folder)) return false;
    return !kept.some((keep) => mayContain(`${folder}/${entry}`, keep));
  });
}

/** Neither in a folder that the run works in, nor scratch space. */
export function isOutside(path: string, scope: Scope): boolean {
  return !isTemp(path, scope) && !workFolders(scope).some((folder) => isWithin(path, folder));
}

/** What a change to `path` would destroy of the things that no snapshot holds. With `deep`, all below it changes. */
export function unsavedAt(path: string, scope: Scope, deep = false): string | undefined {
  const { unsaved = [], since = Number.POSITIVE_INFINITY } = scope;
  for (const kept of unsaved) {
    const whole = workFolders(scope).includes(kept);
    if (whole && hasOwnSnapshot(path, kept, scope)) continue;
    if (!mayBeWithin(path, kept)) {
      if (deep && mayContain(path, kept) && entryAt(kept)) return kept;
    } else if (!isPlain(path) || mayContain(path, kept)) {
      if (entryAt(kept)) return whole ? path : kept;
    } else {
      // A new file in such a folder replaces nothing.
      const entry = entryAt(path);
      if (entry && entry.birthtimeMs <= since && !entry.isCharacterDevice()) return whole ? path : kept;
    }
  }
  return undefined;
}

/** The project may lie inside an added folder that has no snapshot, or the reverse. */
function hasOwnSnapshot(path: string, around: string, scope: Scope): boolean {
  return workFolders(scope).some(
    (folder) => isWithin(folder, around) && isWithin(path, folder) && !scope.unsaved?.includes(folder),
  );
}

export function refuseUnsaved(path: string): never {
  refuse(
    'data',
    `No snapshot holds ${shown(path)}, so it could not be brought back. Leave it as it is, and write to a new file. Only Edit and Write may change such a file, if it is small. ${LEAVE_TO_USER}`,
  );
}

export function tempFolders({ env }: Pick<Scope, 'env'>): string[] {
  return env.TMPDIR?.startsWith('/') ? [...TEMP_FOLDERS, realPath(env.TMPDIR)] : TEMP_FOLDERS;
}

/** Refuses a change to what governs the run. With `deep`, everything below `path` changes too. */
export function checkProtected(path: string, deep: boolean, scope: Scope): void {
  const settings = workFolders(scope).flatMap((folder) => RUN_SETTINGS.map((name) => `${folder}/.claude/${name}`));
  const reaches = (kept: string): boolean => mayBeWithin(path, kept) || (deep && mayContain(path, kept));
  if (![...scope.protectedPaths, ...settings].some(reaches) && !UNIT_FILE.test(path)) return;
  refuse(
    'tamper',
    `${shown(path)} holds the settings or state that govern this run. You may read it but not change it. ${LEAVE_TO_USER}`,
  );
}

/** The folder entry that `absolute` names: `rm link` removes the link, while `rm -r link/` goes through it. */
export function entryPath(absolute: string): string {
  if (/\/\.{0,2}$/.test(absolute)) return realPath(absolute);
  return `/${[...segments(realPath(dirname(absolute))), basename(absolute)].join('/')}`;
}
