import type { Command, SyntaxNode } from 'unbash';
import { MAX_PATH } from '../paths.ts';
import { entryPath } from '../places.ts';
import { LEAVE_TO_USER, refuse } from '../refusal.ts';
import type { Scope } from '../scope.ts';
import { OWN_PROCESS, startsUnknown, UNKNOWN } from './gaps.ts';

const MAX_WORK = 4_000_000;
const MAX_DEPTH = 100;

/** What is known of a shell at one point of a command. */
export type Shell = {
  scope: Scope;
  cwd: string;
  /** Every value that a variable may hold. A child shell records only its own changes. */
  variables: Map<string, string[]>;
  parent?: Shell;
  positional: string[];
  pushedDirs?: { dir: string; below: Shell['pushedDirs'] };
  remote?: Remote;
  shared: Shared;
};

/** Another machine, or a container. */
export type Remote = {
  /** Its name says that it is for tests. */
  forTests: boolean;
  /** Whether a file there would be missed. */
  keeps(path: string): boolean;
};

/** The walker's entry points, for commands that run other commands. Each returns what would be printed. */
type Interpreter = {
  script(source: string, shell: Shell, stdin: string): string;
  node(node: SyntaxNode, shell: Shell, stdin: string): string;
  command(words: string[], shell: Shell, stdin: string): string;
};

type Shared = {
  run: Interpreter;
  /** The whole command. */
  source: string;
  /** The command that is being judged and those that started it, each as typed and as expanded. */
  callers: string[][];
  /** The file that was last fed into a pipe or a command. */
  lastRead?: string;
  functions: Map<string, SyntaxNode>;
  /** Files that the command itself writes, so that a script written and then started is followed. */
  files: Map<string, string>;
  traps: { source: string; shell: Shell }[];
  commands: number;
  work: number;
  depth: number;
};

/** One simple command, with its words expanded. */
export type Call = { name: string; args: string[]; stdin: string; shell: Shell };

export function newShell(scope: Scope, run: Interpreter, source: string): Shell {
  const preset = { HOME: scope.home, OLDPWD: UNKNOWN, PPID: OWN_PROCESS, RANDOM: '1', $: '2', '!': '2', 0: 'bash' };
  return {
    scope,
    cwd: scope.cwd,
    variables: new Map(Object.entries(preset).map(([name, value]) => [name, [value]])),
    positional: [],
    shared: {
      run,
      source,
      callers: [],
      functions: new Map(),
      files: new Map(),
      traps: [],
      commands: 0,
      work: 0,
      depth: 0,
    },
  };
}

export function subshell(parent: Shell): Shell {
  return { ...parent, variables: new Map(), parent };
}

export function variable(shell: Shell, name: string): string[] | undefined {
  const values = lookUp(shell, name);
  countWork(shell, values?.reduce((sum, value) => sum + 1 + value.length, 0) ?? 0);
  return values;
}

export function assign(shell: Shell, name: string, values: string[]): void {
  if (/^GIT_CONFIG_(COUNT|KEY_\d+|VALUE_\d+)$/.test(name)) {
    refuse('tamper', `${name} carries this run's block on pushes. Use git -c name=value instead. ${LEAVE_TO_USER}`);
  }
  shell.variables.set(name, values);
}

/** The absolute path that a word names, or undefined if that cannot be known. A final link is not followed. */
export function locate(shell: Shell, word: string): string | undefined {
  const path = word.startsWith('/') ? word : `${shell.cwd}/${word}`;
  countWork(shell, 300 + path.length);
  return startsUnknown(word) || startsUnknown(path) || path.length > MAX_PATH ? undefined : entryPath(path);
}

export function changeDir(shell: Shell, word: string): void {
  shell.variables.set('OLDPWD', [shell.cwd]);
  shell.cwd = locate(shell, `${word}/`) ?? UNKNOWN;
}

/** Counts work, roughly in characters handled, so that loops and doubling variables cannot hang the guard. */
export function countWork(shell: Shell, work: number): void {
  shell.shared.work += work;
  if (shell.shared.work > MAX_WORK) refuseComplex();
}

export function deeper<T>(shell: Shell, step: () => T): T {
  countWork(shell, 10);
  if (shell.shared.depth >= MAX_DEPTH) refuseComplex();
  shell.shared.depth++;
  try {
    return step();
  } finally {
    shell.shared.depth--;
  }
}

/** Runs `step` as what the command with these words does. */
export function calledBy<T>(words: string[], { shared }: Shell, step: () => T): T {
  shared.callers.push(words);
  try {
    return step();
  } finally {
    shared.callers.pop();
  }
}

/** A command's assignments and words, without quotes and with nothing expanded. */
export function typedWords({ prefix, name, args }: Command): string[] {
  const words = [...prefix.filter((item) => item.type === 'Assignment'), ...(name ? [name] : []), ...args];
  return words.map((word) => {
    if (word.type === 'Word') return word.value;
    return word.value.type === 'Word' ? `${word.name}=${word.value.value}` : word.text;
  });
}

function lookUp(shell: Shell, name: string): string[] | undefined {
  if (name === '@') return shell.positional;
  if (name === '*') return [shell.positional.join(' ')];
  if (name === 'PWD') return [shell.cwd];
  for (let layer: Shell | undefined = shell; layer; layer = layer.parent) {
    const values = layer.variables.get(name);
    if (values) return values;
  }
  const value = /^[1-9]\d*$/.test(name) ? shell.positional[Number(name) - 1] : shell.scope.env[name];
  return typeof value === 'string' ? [value] : undefined;
}

export function refuseComplex(): never {
  refuse('unreadable', 'This command nests or expands too far to be checked. Split it into simpler commands.');
}
