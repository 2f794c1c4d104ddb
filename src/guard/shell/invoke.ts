import { basename } from 'node:path';
import { checkData } from '../data/wipe.ts';
import { checkHookManager } from '../rules/commit-hooks.ts';
import { checkFiles } from '../rules/files.ts';
import { checkGit } from '../rules/git.ts';
import { checkInlineCode } from '../rules/inline-code.ts';
import { checkOwnJob } from '../rules/own-job.ts';
import { checkPackageScript } from '../rules/package-scripts.ts';
import { checkPublishing } from '../rules/publish.ts';
import { checkSystem } from '../rules/system.ts';
import { BUILTINS } from './builtins.ts';
import { runFind } from './find.ts';
import { UNKNOWN, UNSET } from './gaps.ts';
import { outputOf } from './outputs.ts';
import { runElsewhere } from './remote.ts';
import { RUNNERS, runScriptFile } from './runners.ts';
import { type Call, calledBy, countWork, deeper, type Shell } from './state.ts';
import { unwrap } from './wrappers.ts';

const RULES_ANYWHERE = [checkGit, checkPublishing, checkSystem, checkFiles, checkInlineCode, checkData];
const RULES_HERE = [...RULES_ANYWHERE, checkPackageScript, checkOwnJob, checkHookManager];
/** Homebrew's names for the GNU programs. */
const GNU_PREFIX =
  /^g(?=(rm|mv|cp|ln|find|xargs|sed|dd|env|tee|shred|truncate|unlink|install|timeout|nice|nohup|make|chmod|chown|touch|stdbuf|cat|echo|mktemp|realpath|readlink)$)/;

/** Judges one command and whatever it starts, and returns what it would print. */
export function invoke(words: string[], shell: Shell, stdin: string): string {
  countWork(shell, 50 + words.length * 5);
  // `$SUDO make install`, with SUDO unset.
  const start = words.findIndex((word) => word !== UNSET);
  const [program, ...args] = start < 0 ? [] : words.slice(start);
  if (program === undefined) return '';
  shell.shared.commands++;
  // zsh reads `=rm` as the path of rm, and macOS finds `RM` too.
  const name = basename(program).replace(/^=/, '').toLowerCase().replace(GNU_PREFIX, '');
  const call = { name, args, stdin, shell };
  const run = (): string => deeper(shell, () => runFunction(program, call) ?? runProgram(program, call));
  return calledBy([program, ...args], shell, () => calledBy([name, ...args], shell, run));
}

function runProgram(program: string, call: Call): string {
  for (const rule of call.shell.remote ? RULES_ANYWHERE : RULES_HERE) rule(call);
  if (program.includes('/')) runScriptFile(program, call);
  if (call.name === 'find') return runFind(call);
  return (
    (BUILTINS.get(call.name) ?? RUNNERS.get(call.name))?.(call) ??
    runElsewhere(call) ??
    unwrap(call) ??
    outputOf(call) ??
    UNKNOWN
  );
}

function runFunction(name: string, { args, stdin, shell }: Call): string | undefined {
  const { functions, run } = shell.shared;
  const body = functions.get(name);
  if (!body) return undefined;
  const { positional } = shell;
  // Hidden while it runs: recursion ends, and `git() { command git "$@"; }` reaches the program.
  functions.delete(name);
  shell.positional = args;
  const output = run.node(body, shell, stdin);
  shell.positional = positional;
  functions.set(name, body);
  return output;
}
