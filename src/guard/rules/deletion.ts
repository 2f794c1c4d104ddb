import { isWithin } from '../../system/paths.ts';
import { mayBeWithin, mayContain } from '../paths.ts';
import { checkProtected, isTemp, workFolders } from '../places.ts';
import { LEAVE_TO_USER, refuse } from '../refusal.ts';
import type { Scope } from '../scope.ts';
import { shown, UNSET } from '../shell/gaps.ts';
import { locate, type Shell } from '../shell/state.ts';

// What an interrupted git command leaves behind, and what is only configuration.
const LOOSE_GIT_FILES =
  /\.lock$|\/\.git\/(rebase-(merge|apply)|[A-Z_]+_(HEAD|MSG|EDITMSG)|gc\.(log|pid)|(hooks|info)\/[^*]+)$/;

/** Judges the deletion of `word` and everything below it. */
export function checkDeletion(word: string, shell: Shell): void {
  if (word === '') return;
  const path = locate(shell, word);
  if (path === undefined) {
    refuse(
      'delete',
      'The folder to delete comes from a variable or a command whose value cannot be seen here, so it could be anything. Look the value up first, then write the path out.',
    );
  }
  checkRemoval(path, shell.scope);
  if (word.includes(UNSET)) checkDeletion(word.replaceAll(UNSET, ''), shell);
  const { scope } = shell;
  if (isTemp(path, scope) || workFolders(scope).some((folder) => isWithin(path, folder))) return;
  refuse(
    'delete',
    `${shown(path)} is outside the project. Delete only inside ${scope.project}, or named folders under /tmp. ${LEAVE_TO_USER}`,
  );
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
