import { isWithin } from '../../system/paths.ts';
import { isAllowed } from '../data/allowance.ts';
import { checkWipe } from '../data/wipe.ts';
import { mayBeWithin, mayContain } from '../paths.ts';
import { checkProtected, isOutside, refuseUnsaved, unsavedAt, workFolders } from '../places.ts';
import { LEAVE_TO_USER, refuse } from '../refusal.ts';
import type { Scope } from '../scope.ts';
import { shown, UNSET } from '../shell/gaps.ts';
import { locate, type Shell } from '../shell/state.ts';
import { checkHookRemoval } from './commit-hooks.ts';

// What an interrupted git command leaves behind, and what is only configuration.
const LOOSE_GIT_FILES =
  /\.lock$|\/\.git\/(rebase-(merge|apply)|[A-Z_]+_(HEAD|MSG|EDITMSG)|gc\.(log|pid)|(hooks|info)\/[^*]+)$/;

/** Judges the deletion of `word` and everything below it. */
export function checkDeletion(word: string, shell: Shell): void {
  if (word === '') return;
  const path = locate(shell, word);
  if (shell.remote) {
    checkLoss(path ?? word, shell, true);
    return;
  }
  if (path === undefined) {
    refuse(
      'delete',
      'The folder to delete comes from a variable or a command whose value cannot be seen here, so it could be anything. Look the value up first, then write the path out.',
    );
  }
  checkRemoval(path, shell.scope);
  if (word.includes(UNSET)) checkDeletion(word.replaceAll(UNSET, ''), shell);
  checkLoss(path, shell, true);
}

/** Refuses to delete or move away what no snapshot holds. With `deep`, everything below `path` goes too. */
export function checkLoss(path: string, shell: Shell, deep: boolean): void {
  const { scope, remote } = shell;
  if (remote) {
    if (remote.keeps(path)) checkWipe(`Deleting ${shown(path)} on another machine or in a container`, shell);
    return;
  }
  if (isOutside(path, scope)) {
    refuse(
      'delete',
      `${shown(path)} is outside the project. Delete or move only inside ${scope.project}, or named files under /tmp; copy what you need from elsewhere. ${LEAVE_TO_USER}`,
    );
  }
  checkHookRemoval(path, scope);
  checkUnsaved(path, shell, deep);
}

export function checkUnsaved(path: string, shell: Shell, deep = false): void {
  const unsaved = shell.remote ? undefined : unsavedAt(path, shell.scope, deep);
  if (unsaved && !isAllowed(shell)) refuseUnsaved(unsaved);
}

/** Refuses to take away, by deleting or by moving, the project, its history or what governs the run. */
export function checkRemoval(path: string, scope: Scope): void {
  for (const folder of [...workFolders(scope), scope.home]) {
    const everyEntry = isWithin(path, folder) && /^[/*]+$/.test(path.slice(folder.length));
    if (everyEntry || mayContain(path, folder)) {
      refuse('delete', `This would remove all of ${folder}. Name the files or subfolders to remove.`);
    }
  }
  checkGitFolder(path, scope);
  checkProtected(path, true, scope);
}

export function checkGitFolder(path: string, scope: Scope): void {
  if (LOOSE_GIT_FILES.test(path) || !workFolders(scope).some((folder) => mayBeWithin(path, `${folder}/.git`))) return;
  refuse('delete', `${shown(path)} is part of the repository's history. Change it only through git commands.`);
}
