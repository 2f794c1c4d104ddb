import { basename } from 'node:path';
import { realPath } from '../paths.ts';
import { checkProtected } from '../places.ts';
import { byName, type Options, readOptions } from '../shell/options.ts';
import { type Call, locate, type Shell } from '../shell/state.ts';
import { checkDeletion, checkGitFolder, checkRemoval } from './deletion.ts';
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

const FILE_PROGRAMS = byName<FileProgram>({
  'rm unlink shred': {
    check: ({ operands, has }, shell) => {
      for (const word of operands) {
        // `rm folder/*` empties a folder as surely as `rm -r`.
        if (has('-r -R --recursive') || basename(word) === '*') checkDeletion(word, shell);
        else checkWrite(word, shell);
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
        if (path !== undefined && basename(path) !== '*') checkRemoval(path, shell.scope);
      }
    },
  },
  'cp install ln': { valued: '-t -m --target-directory', check: checkCopy },
  rsync: {
    valued: '-e -f --exclude --include --filter --exclude-from',
    check: (options, shell) => {
      if (options.has('-n --dry-run')) return;
      const sources = checkCopy(options, shell);
      const target = options.operands.at(-1) ?? '';
      if (!options.has('--delete --del --delete-before --delete-during --delete-after --delete-excluded')) return;
      for (const source of sources) {
        const into = source.endsWith('/') ? target : `${target}/${basename(source)}`;
        checkDeletion(/^[^/]*:/.test(target) ? `/${target}` : into, shell);
      }
    },
  },
  'tee sponge touch truncate chmod chown': {
    valued: '-s -r -d -t --reference',
    check: ({ operands }, shell) => each(operands, checkWrite, shell),
  },
  'sed gsed perl': {
    valued: '-e --expression',
    check: ({ operands, has }, shell) => each(has('-i --in-place') ? operands : [], checkWrite, shell),
  },
  dd: {
    check: ({ operands }, shell) => {
      for (const word of operands)
        if (word.startsWith('of=')) checkWrite(word.slice(3).replace(/^~/, shell.scope.home), shell);
    },
  },
  'curl wget': {
    valued: '-o -O --output',
    check: ({ values }, shell) => each(values('-o -O --output'), checkWrite, shell),
  },
});

/** Judges what a copy writes, and returns its sources. */
function checkCopy({ operands, values }: Options, shell: Shell): string[] {
  const folder = values('-t --target-directory').find(Boolean);
  const target = folder ?? operands.at(-1) ?? '';
  const sources = folder ? operands : operands.slice(0, -1);
  each([target, ...sources.map((source) => `${target}/${basename(source)}`)], checkWrite, shell);
  return sources;
}

function each(words: string[], check: (word: string, shell: Shell) => void, shell: Shell): void {
  for (const word of words) check(word, shell);
}
