import { shellQuote } from '../../system/text.ts';
import { isOutside } from '../places.ts';
import { LEAVE_TO_USER, refuse } from '../refusal.ts';
import { shown, UNKNOWN, WHOLE_DIFF } from '../shell/gaps.ts';
import { readLeadingOptions, readOptions } from '../shell/options.ts';
import { type Call, changeDir, locate, type Shell, subshell } from '../shell/state.ts';
import { checkHookSkipping } from './commit-hooks.ts';
import { checkUnsaved } from './deletion.ts';
import { checkDiscard } from './git-discard.ts';

const GLOBAL_VALUED = '-C -c --git-dir --work-tree --namespace --config-env';
const PUSH = /^(push|send-pack|http-push|(subtree|lfs|annex) push|svn dcommit|p4 submit|review|flow \w+ publish)( |$)/;
const CHANGES_TREE =
  /^(add|am|apply|checkout|cherry-pick|commit|merge|mv|pull|rebase|reset|restore|revert|rm|stash(?! (list|show))|switch)( |$)/;
const PUSH_SETTING = /^(url\..*\.pushinsteadof|remote\..*\.(pushurl|receivepack))(=|$)/i;

export function checkGit({ name, args, stdin, shell: outer }: Call): void {
  if (!/^(git|hub)$|^git-./.test(name)) return;
  const global = readLeadingOptions(name.startsWith('git-') ? [name.slice(4), ...args] : args, GLOBAL_VALUED);
  const [verb = '', ...rest] = global.operands;
  if (global.has('--help --version') || rest[0] === '--help' || rest[0] === '-h') return;
  const shell = subshell(outer);
  for (const dir of global.values('-C --work-tree')) changeDir(shell, dir);

  const alias = global.values('-c').find((setting) => setting.startsWith(`alias.${verb}=`));
  if (alias)
    runLine(
      alias.slice(alias.indexOf('=') + 1).replace(/^!?/, (bang) => (bang ? '' : 'git ')),
      shell,
    );

  const { operands, has } = readOptions(rest, '-P --prefix');
  const reads = verb === 'review' && has('-l -d -x -m -s -n --list --download --setup --dry-run');
  if (!reads && PUSH.test([verb, ...operands.slice(0, 2)].join(' '))) {
    refusePush(`git ${verb === 'push' ? verb : shown(`${verb} ${operands[0] ?? ''}`.trim())}`);
  }
  const setsPushTarget =
    verb === 'config'
      ? operands.slice(0, -1).some((key) => PUSH_SETTING.test(key))
      : verb === 'remote' && operands[0] === 'set-url' && has('--push');
  if (setsPushTarget) refuse('tamper', `Where pushes go is the user's to change. ${LEAVE_TO_USER}`);
  const revertsAll = verb === 'apply' && stdin === WHOLE_DIFF && has('-R --reverse') && !has('--check --cached');
  if (revertsAll) checkDiscard('restore', ['.'], shell);
  checkDiscard(verb, rest, shell);
  checkHookSkipping(verb, rest, global.values('-c'), shell);
  if (CHANGES_TREE.test(`${verb} ${operands[0] ?? ''}`) && !has('--check --dry-run')) checkOwnRepository(shell);
  if (/^(rm|mv|checkout|restore)$/.test(verb) && !has('--cached --staged -b')) {
    for (const word of operands) checkUnsaved(locate(shell, word) ?? '', shell, verb === 'mv');
  }
  for (const line of innerCommands(verb, rest)) runLine(line, shell);
}

export function refusePush(what: string): never {
  refuse(
    'push',
    `${what} sends work to a remote, which an unattended run never does. Commit locally; the user will review and push.`,
  );
}

function checkOwnRepository({ cwd, scope, remote }: Shell): void {
  if (remote || !cwd.startsWith('/') || !isOutside(`${cwd}/.git`, scope)) return;
  refuse(
    'outside',
    `${shown(cwd)} is outside the project, so no snapshot holds its repository. You may read it, or clone it under /tmp. ${LEAVE_TO_USER}`,
  );
}

function innerCommands(verb: string, args: string[]): string[] {
  if (verb === 'rebase') return readOptions(args, '-x --exec').values('-x --exec');
  if (verb !== 'submodule' && verb !== 'bisect') return [];
  const [action, ...rest] = readLeadingOptions(args).operands;
  const words = readLeadingOptions(rest).operands;
  if (action !== 'foreach' && action !== 'run') return [];
  return words.length === 1 ? words : [words.map(shellQuote).join(' ')];
}

function runLine(line: string, shell: Shell): void {
  shell.shared.run.script(line, subshell(shell), UNKNOWN);
}
