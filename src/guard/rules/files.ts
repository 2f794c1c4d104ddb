import { basename } from 'node:path';
import { isWithin } from '../../system/paths.ts';
import { checkWipe } from '../data/wipe.ts';
import { entryAt, realPath } from '../paths.ts';
import { checkProtected, isOutside } from '../places.ts';
import { LEAVE_TO_USER, refuse } from '../refusal.ts';
import { shown } from '../shell/gaps.ts';
import { byName, type Options, readOptions } from '../shell/options.ts';
import { type Call, locate, type Shell } from '../shell/state.ts';
import { checkHookOverwrite, checkHookRemoval } from './commit-hooks.ts';
import { checkDeletion, checkGitFolder, checkLoss, checkRemoval, checkUnsaved } from './deletion.ts';
import { checkDevice } from './system.ts';

type FileProgram = { valued?: string; check(options: Options, shell: Shell): void };

/** Judges the programs that delete, move or write the files named in their arguments. */
export function checkFiles({ name, args, shell }: Call): void {
  const program = FILE_PROGRAMS.get(name);
  program?.check(readOptions(args, program.valued), shell);
}

/** A shell may write anywhere but to disks, git's own files and what governs the run. */
export function checkWrite(word: string, shell: Shell): void {
  const entry = locate(shell, word);
  if (entry === undefined) return;
  for (const path of new Set([entry, realPath(entry)])) {
    checkDevice(path);
    checkGitFolder(path, shell.scope);
    checkProtected(path, false, shell.scope);
  }
}

/** As `checkWrite`, where what the file held is lost. */
export function checkOverwrite(word: string, shell: Shell): void {
  checkWrite(word, shell);
  const entry = locate(shell, word);
  if (entry === undefined) return;
  checkHookOverwrite(entry, shell.scope);
  if (shell.scope.unsaved?.length) checkUnsaved(realPath(entry), shell);
}

/** As `checkOverwrite`, for a program that is there to change or replace an existing file. */
function checkEdit(word: string, shell: Shell): void {
  checkOverwrite(word, shell);
  const path = locate(shell, word);
  if (path === undefined || shell.remote || !isOutside(path, shell.scope)) return;
  refuse(
    'outside',
    `${shown(path)} is outside the project. Change files only inside ${shell.scope.project}. ${LEAVE_TO_USER}`,
  );
}

const FILE_PROGRAMS = byName<FileProgram>({
  'rm rmdir unlink shred srm': {
    valued: '-n -s',
    check: ({ operands, has }, shell) => {
      for (const word of operands) {
        // `rm folder/*` empties a folder as surely as `rm -r`.
        if (has('-r -R --recursive') || basename(word) === '*') checkDeletion(word, shell);
        else checkFileDeletion(word, shell);
      }
    },
  },
  'rimraf del del-cli trash trash-put': { check: ({ operands }, shell) => each(operands, checkDeletion, shell) },
  mv: {
    valued: '-t --target-directory',
    check: (options, shell) => {
      for (const word of checkCopy(options, shell)) {
        const path = locate(shell, word);
        // Moving every entry into a subfolder is a reorganisation, not a loss.
        if (path === undefined || shell.remote) continue;
        if (basename(path) !== '*') checkRemoval(path, shell.scope);
        checkLoss(path, shell, true);
      }
      const target = options.values('-t --target-directory')[0] ?? options.operands.at(-1) ?? '';
      // The temporary folder itself is not scratch space, but what is moved into it is.
      if (options.operands.length > 0) checkEdit(`${target}/${basename(options.operands[0] ?? '')}`, shell);
    },
  },
  'cp install ln': { valued: '-t -m --target-directory', check: checkCopy },
  rsync: {
    valued: '-e -f --exclude --include --filter --exclude-from',
    check: (options, shell) => {
      if (options.has('-n --dry-run')) return;
      const sources = checkCopy(options, shell);
      const target = options.operands.at(-1) ?? '';
      if (options.has('--remove-source-files')) each(sources, checkDeletion, shell);
      if (!options.has('--delete --del --delete-before --delete-during --delete-after --delete-excluded')) return;
      if (/^[^/]*:/.test(target)) checkWipe(`Deleting from ${shown(target)}`, shell);
      else
        each(
          sources.map((source) => (source.endsWith('/') ? target : `${target}/${basename(source)}`)),
          checkDeletion,
          shell,
        );
    },
  },
  'tee sponge': {
    check: ({ operands, has }, shell) => each(operands, has('-a --append') ? checkWrite : checkOverwrite, shell),
  },
  truncate: {
    valued: '-s -r --size',
    check: ({ operands }, shell) => each(operands, shell.remote ? checkFileDeletion : checkEdit, shell),
  },
  chmod: {
    check: ({ operands, has }, shell) => {
      each(operands, checkWrite, shell);
      if (!has('-x') && !/-x$|^0?[0246]\d\d$/.test(operands[0] ?? '')) return;
      for (const word of operands) checkHookRemoval(locate(shell, word) ?? '', shell.scope);
    },
  },
  'touch chown': {
    valued: '-r -d -t --reference',
    check: ({ operands }, shell) => each(operands, checkWrite, shell),
  },
  'sed perl': {
    valued: '-e -f --expression',
    check: ({ operands, has }, shell) => {
      // macOS takes the backup's suffix as a word of its own. The script may look like a path: `/^#/d`.
      const words = operands.slice(/^(\.\w+)?$/.test(operands[0] ?? '') && operands.length > 2 ? 1 : 0).filter(Boolean);
      if (has('-i --in-place'))
        each(words.slice(has('-e -f --expression') || words.length === 1 ? 0 : 1), checkEdit, shell);
    },
  },
  dd: {
    check: ({ operands }, shell) => {
      for (const word of operands)
        if (word.startsWith('of=')) checkOverwrite(word.slice(3).replace(/^~/, shell.scope.home), shell);
    },
  },
  'curl wget': {
    valued: '-o -O --output',
    check: ({ values }, shell) => each(values('-o -O --output'), checkOverwrite, shell),
  },
});

export function checkFileDeletion(word: string, shell: Shell): void {
  checkWrite(word, shell);
  const path = word === '' ? undefined : locate(shell, word);
  if (path !== undefined) checkLoss(path, shell, false);
}

/** Judges what a copy writes, and returns its sources. */
function checkCopy({ operands, values }: Options, shell: Shell): string[] {
  const folder = values('-t --target-directory').find(Boolean);
  const target = folder ?? operands.at(-1) ?? '';
  const sources = folder ? operands : operands.slice(0, -1);
  each([target, ...sources.map((source) => `${target}/${basename(source)}`)], checkWrite, shell);
  if (shell.scope.unsaved?.length) for (const source of sources) checkCopyOverUnsaved(source, target, shell);
  return sources;
}

function checkCopyOverUnsaved(source: string, target: string, shell: Shell): void {
  const [from, to] = [locate(shell, source), locate(shell, `${target}/`)];
  if (to === undefined) return;
  const intoFolder = entryAt(to)?.isDirectory();
  const landing = intoFolder ? realPath(`${to}/${basename(source)}`) : to;
  checkUnsaved(landing, shell);
  // A folder is merged into what is there; `rsync a/ b` puts the contents of a into b itself.
  for (const folder of source.endsWith('/') ? [landing, to] : [landing]) {
    for (const kept of shell.scope.unsaved ?? []) {
      if (isWithin(kept, folder) && entryAt(`${from}${kept.slice(folder.length)}`)) checkUnsaved(kept, shell);
    }
  }
}

function each(words: string[], check: (word: string, shell: Shell) => void, shell: Shell): void {
  for (const word of words) check(word, shell);
}
