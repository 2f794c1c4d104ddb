import { basename } from 'node:path';
import { entryAt, mayContain } from '../paths.ts';
import { isTemp } from '../places.ts';
import { LEAVE_TO_USER, refuse } from '../refusal.ts';
import type { Scope } from '../scope.ts';
import { readOptions } from '../shell/options.ts';
import { type Call, type Shell, variable } from '../shell/state.ts';

const HOOKS = ['pre-commit', 'commit-msg'];

/** The variables that switch a hook manager off, and the values at which they do. */
const SWITCHES = {
  HUSKY: /^0$/,
  HUSKY_SKIP_HOOKS: /^(1|true)$/,
  LEFTHOOK: /^(0|false)$/,
  LEFTHOOK_EXCLUDE: /\w/,
  OVERCOMMIT_DISABLE: /^1$/,
  SKIP_SIMPLE_GIT_HOOKS: /^1$/,
  SKIP: /\w/,
};

/** Refuses a git command that gets round the project's commit hooks. `settings` are those given with `-c`. */
export function checkHookSkipping(verb: string, args: string[], settings: string[], shell: Shell): void {
  if (isTemp(shell.cwd, shell.scope)) return;
  // The letters in `-uno` are a value.
  const { operands, has } = readOptions(
    args.filter((arg) => !/^-[uS]\w/.test(arg)),
    '-m -F -C -c -t --message --file --author --date',
  );
  if (verb === 'config' && /^core\.hookspath$/i.test(operands.at(-2) ?? '')) {
    if (/^(\/dev\/null|\/tmp\/.*|\/nonexistent|)$/.test(operands.at(-1) ?? '')) refuseSkipping();
  }
  if (verb === 'config' && /^core\.hookspath$/i.test(operands.at(-1) ?? '')) {
    if (has('--unset --unset-all') || operands[0] === 'unset') refuseSkipping();
  }
  if (!/^(commit|merge|rebase|am|pull|cherry-pick|revert)$/.test(verb)) return;
  // A switch that the session itself had is the user's choice.
  const switchedOff = Object.entries(SWITCHES).some(([name, off]) =>
    variable(shell, name)?.some((value) => off.test(value) && value !== shell.scope.env[name]),
  );
  const redirected = settings.some((setting) => /^core\.hookspath=/i.test(setting));
  if (has('--no-verify') || (verb === 'commit' && has('-n')) || switchedOff || redirected) refuseSkipping();
}

export function checkHookManager({ name, args }: Call): void {
  if (/^(pre[-_]commit|prek|lefthook|husky|overcommit)$/.test(name) && /^(--)?uninstall$/.test(args[0] ?? '')) {
    refuseSkipping();
  }
}

/** For a file that is about to be deleted, moved away or made unrunnable. */
export function checkHookRemoval(path: string, { project }: Scope): void {
  if (HOOKS.some((hook) => mayContain(path, `${project}/.git/hooks/${hook}`))) refuseSkipping();
}

/** For a file whose contents are about to be replaced. A hook that is not there yet may be installed. */
export function checkHookOverwrite(path: string, scope: Scope): void {
  if (HOOKS.includes(basename(path)) && entryAt(path)) checkHookRemoval(path, scope);
}

function refuseSkipping(): never {
  refuse(
    'hooks',
    `This would skip the project's commit hooks. Fix what they report, or leave the change uncommitted. ${LEAVE_TO_USER}`,
  );
}
