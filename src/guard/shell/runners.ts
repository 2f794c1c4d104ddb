import { SOME, UNKNOWN, UNSET } from './gaps.ts';
import { byName, readLeadingOptions, readOptions } from './options.ts';
import { assign, type Call, changeDir, countWork, locate, type Shell, subshell } from './state.ts';

const XARGS_VALUED = '-a -d -E -I -J -L -n -P -s --arg-file --delimiter --max-args --max-procs';

/** Programs that run shell text, or build the command that they start. Undefined where they start nothing. */
export const RUNNERS = byName<(call: Call) => string | undefined>({
  'sh bash zsh dash ksh ash': (call) => {
    const options = readLeadingOptions(call.args, '-o -O --rcfile --init-file');
    const [first, ...rest] = options.operands;
    if (options.has('-n --version')) return '';
    if (options.has('-c')) return runText(first ?? '', call, rest.slice(1), rest[0]);
    if (first === undefined || first === '-' || options.has('-s')) {
      return runText(call.stdin, { ...call, stdin: UNKNOWN }, options.operands);
    }
    return runScriptFile(first, { ...call, args: rest });
  },
  'fish csh tcsh': (call) => {
    const [source] = readLeadingOptions(call.args, '-c --command').values('-c --command');
    // Only plain command lines mean the same in these shells as in Bash.
    return source && /^[\w\s./~:=@&|-]+$/.test(source) ? runText(source, call) : undefined;
  },
  'source .': ({ args, stdin, shell }) => {
    const source = shell.shared.files.get(locate(shell, args[0] ?? '') ?? '');
    return source && shell.shared.run.script(source, shell, stdin);
  },
  'env cross-env': ({ args, stdin, shell }) => {
    const options = readLeadingOptions(args, '-u -C -S --unset --chdir --split-string');
    const inner = subshell(shell);
    for (const name of options.values('-u --unset')) assign(inner, name, [UNSET]);
    for (const dir of options.values('-C --chdir')) changeDir(inner, dir);
    const words = [...options.values('-S --split-string').flatMap((text) => text.split(' ')), ...options.operands];
    const found = words.findIndex((word) => !word.includes('=') && word !== '-');
    const start = found < 0 ? words.length : found;
    shell.shared.run.command(['export', ...words.slice(0, start)], inner, '');
    return found < 0 ? undefined : shell.shared.run.command(words.slice(start), inner, stdin);
  },
  xargs: ({ args, stdin, shell }) => {
    const options = readLeadingOptions(args, XARGS_VALUED);
    const input = options.has('-a --arg-file') ? UNKNOWN : stdin;
    const mark = options.values('-I -J --replace')[0] || (options.has('-i --replace') ? '{}' : undefined);
    const items = input.split(mark || options.has('-0 --null -d') ? '\n' : /\s+/).filter(Boolean);
    return runForEach(options.operands.length > 0 ? options.operands : ['echo'], mark, items, shell);
  },
  parallel: ({ args, stdin, shell }) => {
    const { operands } = readLeadingOptions(args, '-j -n -N --jobs');
    const end = operands.includes(':::') ? operands.indexOf(':::') : operands.length;
    const template = operands.slice(0, end).join(' ');
    const items = end < operands.length ? operands.slice(end + 1) : stdin.split('\n').filter(Boolean);
    return runForEach(['sh', '-c', template.includes('{}') ? template : `${template} {}`], '{}', items, shell);
  },
  watch: (call) => runText(readLeadingOptions(call.args, '-n --interval').operands.join(' '), call),
  script: (call) => {
    const [source] = readOptions(call.args, '-c --command').values('-c --command');
    // On macOS the command follows the name of the log.
    const [, ...words] = readLeadingOptions(call.args, '-c -t -T --command').operands;
    if (words.length === 0 || words[0]?.startsWith('-')) return source && runText(source, call);
    return call.shell.shared.run.command(words, subshell(call.shell), call.stdin);
  },
  osascript: (call) => {
    const calls = [...call.args, call.stdin]
      .join('\n')
      .matchAll(/do(?: shell | ?Shell| )script\(? ?"((?:\\.|[^"\\])*)"/gi);
    return (
      Array.from(calls, ([, source = '']) => runText(source.replace(/\\(["\\])/g, '$1'), call)).join('') || undefined
    );
  },
  'flock nix-shell': (call) => {
    const [source] = readOptions(call.args, '-c --command --run').values('-c --command --run');
    return source && runText(source, call);
  },
  concurrently: (call) => {
    const { operands } = readOptions(call.args, '-n -c -p -s --names --prefix --prefix-colors --success');
    return operands.map((source) => runText(source, call)).join('');
  },
  hyperfine: (call) => {
    const hooks = '-p -s -c --prepare --setup --cleanup';
    const { operands, values } = readOptions(call.args, `${hooks} -n -w -r --command-name --warmup --runs`);
    return [...values(hooks), ...operands].map((source) => runText(source, call)).join('');
  },
  'fd fdfind': ({ args, shell }) => {
    const exec = args.findIndex((arg) => /^(-x|-X|--exec|--exec-batch)$/.test(arg));
    const valued = '-t -e -E -d --type --extension --exclude --max-depth';
    const [, ...roots] = readOptions(exec < 0 ? args : args.slice(0, exec), valued).operands;
    const found = (roots.length > 0 ? roots : ['.']).map((root) => `${root}/${SOME}`);
    if (exec < 0) return `${found.join('\n')}\n`;
    return runForEach(args.slice(exec + 1), args.includes('{}') ? '{}' : undefined, found, shell);
  },
  tmux: (call) => {
    const [verb = '', ...words] = readOptions(call.args, '-s -t -n -c -x -y -L -S').operands;
    return /^(new|split)/.test(verb) ? runText(words.join(' '), call) : undefined;
  },
});

/** Follows a shell script that this same command wrote. */
export function runScriptFile(word: string, call: Call): string | undefined {
  const { files } = call.shell.shared;
  const source = files.size > 0 ? files.get(locate(call.shell, word) ?? '') : undefined;
  if (source === undefined || /^#!(?!.*\b(ba|z|da|k)?sh\b)/.test(source)) return undefined;
  return runText(source, call, call.args, word);
}

/** Runs a command with `mark` replaced by each item in turn, or with all items appended if there is no mark. */
export function runForEach(words: string[], mark: string | undefined, items: string[], shell: Shell): string {
  const run = (filled: string[]): string => shell.shared.run.command(filled, subshell(shell), UNKNOWN);
  if (!mark) return run(words.concat(items));
  const pieces = words.map((word) => word.split(mark));
  const fill = (item: string): string[] =>
    pieces.map((parts) => {
      countWork(shell, parts.length * item.length + parts.join('').length);
      return parts.join(item);
    });
  return items.map((item) => run(fill(item))).join('');
}

function runText(source: string, { stdin, shell }: Call, positional: string[] = [], name = 'sh'): string {
  const inner = { ...subshell(shell), positional };
  assign(inner, '0', [name]);
  return shell.shared.run.script(source, inner, stdin);
}
