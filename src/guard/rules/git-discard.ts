import { TASK_TREES } from '../../git/own-files.ts';
import { entryAt, mayContain } from '../paths.ts';
import { isTemp } from '../places.ts';
import { refuse } from '../refusal.ts';
import { byName, type Options, readOptions } from '../shell/options.ts';
import { locate, type Shell } from '../shell/state.ts';

type Discard = { valued?: string; when(options: Options, shell: Shell): boolean; harm: string };

/** Refuses the git commands after which work or history cannot be had back. */
export function checkDiscard(verb: string, args: string[], shell: Shell): void {
  // A scratch work tree may be reset at will. It can share its refs with the project, so history stays guarded.
  const rules = isTemp(shell.cwd, shell.scope) ? [HISTORY] : [WORK_TREE, HISTORY];
  for (const table of rules) {
    const rule = table.get(verb);
    if (rule?.when(readOptions(args, rule.valued), shell)) refuse('discard', `This git command ${rule.harm}`);
  }
}

const LOSES_EDITS =
  'would throw away uncommitted changes for good. Commit or stash them, restore single files by name, or undo a commit with git revert.';
const LOSES_RECOVERY = 'would destroy what lost commits are recovered from. Leave the clean-up to the user.';

const WORK_TREE = byName<Discard>({
  stash: {
    valued: '-m --message',
    // With nothing to stash, `git stash; …; git stash pop` takes the user's entry into the task.
    when: ({ operands: [action = ''] }, { scope }) =>
      scope.project.includes(`/${TASK_TREES}`) && !/^(list|show|create)$/.test(action),
    harm: "would use the stash of the user's checkout, which this work tree shares. Commit instead, or set changes aside with git diff > FILE and git apply.",
  },
  reset: { when: ({ has }) => has('--hard'), harm: LOSES_EDITS },
  clean: {
    valued: '-e --exclude',
    when: ({ has }) => !has('-n --dry-run'),
    harm: 'would delete untracked files for good. List them with git clean -n, then rm those you made yourself.',
  },
  checkout: {
    valued: '-b -B --orphan',
    when: ({ has, operands, afterDashes }, shell) => {
      // Without `--`, a first operand that merely shares its name with a folder is a branch.
      const paths = afterDashes ?? operands.filter((word, index) => index > 0 || /^[.:*/]|\/$/.test(word));
      return has('-f --force') || paths.some((word) => isWholeFolder(word, shell));
    },
    harm: LOSES_EDITS,
  },
  restore: {
    valued: '-s --source',
    when: ({ has, operands }, shell) =>
      (has('-W --worktree') || !has('-S --staged')) && operands.some((word) => isWholeFolder(word, shell)),
    harm: LOSES_EDITS,
  },
  switch: { valued: '-c -C', when: ({ has }) => has('-f --force --discard-changes'), harm: LOSES_EDITS },
  rm: {
    when: ({ has, operands }, shell) =>
      has('-f --force') && !has('--cached -n --dry-run') && operands.some((word) => isWholeProject(word, shell)),
    harm: LOSES_EDITS,
  },
  'read-tree': { when: ({ has }) => has('--reset') && has('-u'), harm: LOSES_EDITS },
  'checkout-index': { when: ({ has }) => has('-f --force') && has('-a --all') && !has('--prefix'), harm: LOSES_EDITS },
  submodule: { when: ({ has, operands }) => operands[0] === 'deinit' && has('-f --force'), harm: LOSES_EDITS },
});

const HISTORY = byName<Discard>({
  stash: {
    valued: '-m --message',
    when: ({ operands }) => operands[0] === 'drop' || operands[0] === 'clear',
    harm: 'would delete stashed work. Leave the entry in place; git stash pop removes one that applies cleanly.',
  },
  branch: {
    when: ({ has }) => has('-D') || (has('-d --delete') && has('-f --force')),
    harm: 'would delete a branch that may hold unmerged commits. Use git branch -d, or leave the branch.',
  },
  worktree: {
    when: ({ has, operands: [action, path = ''] }, shell) =>
      action === 'remove' && has('-f --force') && !isTemp(locate(shell, path) ?? '/', shell.scope),
    harm: 'would delete a work tree with its uncommitted changes. Commit them, then remove it without --force.',
  },
  'update-ref': {
    valued: '-m',
    // Unlike git branch, it also moves a branch that the user's checkout is on.
    when: ({ has, operands: [ref = ''] }) => has('-d --stdin') || /^refs\/(stash$|heads\/)/.test(ref),
    harm: 'could drop commits. Use git branch or git tag instead.',
  },
  'filter-branch filter-repo': {
    when: ({ has }) => !has('--analyze --dry-run'),
    harm: 'would rewrite the whole history. Make a new commit instead, and leave the rewrite to the user.',
  },
  reflog: { when: ({ operands }) => /^(expire|delete|drop)$/.test(operands[0] ?? ''), harm: LOSES_RECOVERY },
  gc: { when: ({ values }) => values('--prune').some((age) => age !== '' && age !== 'never'), harm: LOSES_RECOVERY },
  prune: { when: ({ has }) => !has('-n --dry-run'), harm: LOSES_RECOVERY },
});

function isWholeFolder(pathspec: string, shell: Shell): boolean {
  if (/(^|\/)(\.{0,2}|\*+)$/.test(pathspec) || isWholeProject(pathspec, shell)) return true;
  return entryAt(locate(shell, pathspec) ?? '')?.isDirectory() ?? false;
}

function isWholeProject(pathspec: string, shell: Shell): boolean {
  const path = locate(shell, pathspec.replace(/^\*$/, '.'));
  return /^:(\/\.?|\(top\))?$/.test(pathspec) || (path !== undefined && mayContain(path, shell.scope.project));
}
