import { basename, dirname } from 'node:path';
import { namesOwnProcess } from '../rules/own-job.ts';
import { OWN_PROCESS, SOME, UNKNOWN, WHOLE_DIFF } from './gaps.ts';
import { byName, readLeadingOptions, readOptions } from './options.ts';
import { type Call, countWork, locate, type Shell, variable } from './state.ts';

/** What a command would print, for the programs whose output commonly becomes a path, a process id or a script. */
export function outputOf(call: Call): string | undefined {
  const text = OUTPUTS.get(call.name)?.(call);
  return text && !text.endsWith('\n') ? `${text}\n` : text;
}

/** Notes that a file becomes some command's input, and returns its text if this same command wrote it. */
export function feed(word: string, shell: Shell): string | undefined {
  shell.shared.lastRead = locate(shell, word);
  return shell.shared.files.get(shell.shared.lastRead ?? '');
}

const OUTPUTS = byName<(call: Call) => string | undefined>({
  'true false : test [ exit return continue break mkdir sleep': () => '',
  'date seq uuidgen whoami hostname uname id nproc': () => SOME,
  echo: ({ args }) => (/^-[neE]+$/.test(args[0] ?? '') ? args.slice(1) : args).join(' '),
  printf,
  pwd: ({ shell }) => shell.cwd,
  'which command': ({ args }) => args.at(-1),
  dirname: ({ args }) => operand(args, (path) => (path.startsWith(UNKNOWN) ? UNKNOWN : dirname(path))),
  basename: ({ args }) => operand(args, (path) => basename(path).replaceAll(UNKNOWN, SOME)),
  'realpath readlink': ({ args, shell }) => operand(args, (path) => locate(shell, `${path}/`)),
  mktemp,
  ls: ({ args }) => {
    const { operands, has } = readOptions(args);
    return operands.length === 0
      ? '*'
      : operands.map((path) => (has('-d') || path.includes('*') ? path : SOME)).join('\n');
  },
  cat: ({ args, stdin, shell }) => {
    const { operands } = readOptions(args);
    return operands.length === 0 ? stdin : feed(operands[0] ?? '', shell);
  },
  tee: ({ args, stdin, shell }) => {
    for (const path of readOptions(args).operands) shell.shared.files.set(locate(shell, path) ?? UNKNOWN, stdin);
    return stdin;
  },
  'sort uniq tac tr': ({ stdin }) => stdin,
  'head tail': ({ stdin }) => someOf(stdin),
  'grep egrep rg': ({ args, stdin }) => {
    const { operands, has } = readOptions(args, '-m -A -B -C -g -t');
    if (has('-l -L --files'))
      return (operands.length > 1 ? operands.slice(1) : ['.']).map((dir) => `${dir}/${SOME}`).join('\n');
    if (has('-v')) return stdin;
    return stdin === PROCESS_LIST && namesOwnProcess(operands[0] ?? '') ? OWN_PROCESS : someOf(stdin);
  },
  'awk cut sed': ({ stdin }) => (stdin.includes(OWN_PROCESS) ? OWN_PROCESS : stdin === `${SOME}\n` ? SOME : undefined),
  // A query that writes statements, for another call to run.
  'psql mysql': ({ args }) => {
    const [, statement] = /select\s+(?:concat\(|format\()?'(drop table|truncate) /i.exec(args.join(' ')) ?? [];
    return statement && `${statement} ${UNKNOWN};`;
  },
  'redis-cli valkey-cli': ({ args }) => (args.some((arg) => /(cache|test|tmp|lock).*\*/i.test(arg)) ? SOME : undefined),
  ps: () => PROCESS_LIST,
  'pgrep pidof': ({ args }) => (readOptions(args, '-u -U -P').operands.some(namesOwnProcess) ? OWN_PROCESS : undefined),
  git: ({ args, shell }) => {
    const { operands, has } = readLeadingOptions(args, '-C -c');
    if (has('-C')) return undefined;
    if (operands.includes('--show-toplevel')) return shell.scope.project;
    if (operands.includes('--git-dir') || operands.includes('--git-common-dir')) return `${shell.scope.project}/.git`;
    const listsAll = /^(diff --name-only( HEAD)?|ls-files( -[moz]| --modified| --others| --exclude-standard)*)$/.test(
      operands.join(' '),
    );
    if (/^diff( HEAD)?$/.test(operands.join(' '))) return WHOLE_DIFF;
    if (listsAll) return '*';
    return /^(ls-files|diff|status|rev-parse|branch|describe)$/.test(operands[0] ?? '') ? SOME : undefined;
  },
});

const PROCESS_LIST = `${UNKNOWN} PID\n`;

function operand(args: string[], convert: (path: string) => string | undefined): string | undefined {
  return convert(readOptions(args).operands[0] ?? UNKNOWN);
}

/** After a filter, "every entry" has become "some entries". */
function someOf(lines: string): string {
  return lines.replace(/(^|\/)\*(?=\/?$)/gm, `$1${SOME}`);
}

function printf({ args: [format = '', ...values], shell }: Call): string {
  const template = format.replace(/\\[n0]/g, '\n');
  let used = 0;
  let text = '';
  do {
    countWork(shell, template.length + 1);
    text += template.replace(/%-?\d{0,9}[sqbd]/g, () => values[used++] ?? '');
  } while (used > 0 && used < values.length);
  return text;
}

function mktemp({ args, shell }: Call): string {
  const { operands, has, values } = readOptions(args, '-p --suffix');
  const [template] = operands;
  if (template !== undefined && !has('-t -p --tmpdir')) return template;
  const folder = values('-p --tmpdir')[0] || variable(shell, 'TMPDIR')?.[0] || '/tmp';
  return `${folder}/${template ?? 'tmp.XXXXXX'}`;
}
