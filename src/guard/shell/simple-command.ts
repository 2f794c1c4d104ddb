import { type Assignment, type Command, parse, type Redirection } from 'unbash';
import { checkOverwrite, checkWrite } from '../rules/files.ts';
import { expandParts, expandValue, expandWord } from './expand.ts';
import { UNKNOWN } from './gaps.ts';
import { feed } from './outputs.ts';
import { assign, calledBy, countWork, locate, type Shell, subshell, typedWords, variable } from './state.ts';

export function runSimpleCommand(command: Command, shell: Shell, stdin: string): string {
  const words = command.name ? expandWord(command.name, shell) : [];
  for (const arg of command.args) {
    // The parser gives assignments as arguments only to alias, export, local and their kin.
    if (arg.type === 'Word') for (const field of expandWord(arg, shell)) words.push(field);
    else if (words[0] === 'alias' && arg.value.type === 'Word') defineAlias(arg.name, arg.value.value, shell);
    else runAssignment(arg, shell);
  }
  const assignments = command.prefix.filter((item) => item.type === 'Assignment');
  // `IFS= read line` must still set the variable in this shell.
  const own = assignments.length > 0 && command.name && words[0] !== 'read' ? subshell(shell) : shell;
  for (const assignment of assignments) runAssignment(assignment, own);
  const run = (input: string): string => shell.shared.run.command(words, own, input);
  return calledBy(typedWords(command), shell, () => redirected(command.redirects, shell, stdin, run));
}

/** Judges the redirections, runs `body` on the input they give it, and returns the output that is left. */
export function redirected(
  redirects: readonly Redirection[],
  shell: Shell,
  stdin: string,
  body: (stdin: string) => string,
): string {
  const { files } = shell.shared;
  let input = stdin;
  let sink: { path: string; append: boolean } | undefined;
  for (const redirect of redirects) {
    if (redirect.type === 'HereDoc') {
      const { parts, text } = redirect.body;
      input = parts ? expandParts(parts, shell, false).join('\n') : text;
      continue;
    }
    for (const target of redirect.target ? expandValue(redirect.target, shell) : []) {
      if (redirect.operator === '<<<') input = `${target}\n`;
      else if (redirect.operator === '<') input = feed(target, shell) ?? UNKNOWN;
      else if (!(redirect.operator.endsWith('&') && /^\d*-?$/.test(target))) {
        (redirect.operator.endsWith('>>') ? checkWrite : checkOverwrite)(target, shell);
        if (!redirect.descriptor) sink = { path: locate(shell, target) ?? UNKNOWN, append: redirect.operator === '>>' };
      }
    }
  }
  const output = body(input);
  countWork(shell, output.length / 4);
  if (!sink) return output;
  files.set(sink.path, (sink.append ? (files.get(sink.path) ?? '') : '') + output);
  return '';
}

function defineAlias(name: string, text: string, shell: Shell): void {
  shell.shared.functions.set(name, parse(`${text} "$@"`));
}

function runAssignment({ name, value, append, index }: Assignment, shell: Shell): void {
  const isArray = value.type === 'ArrayValue';
  const values = isArray ? value.elements.flatMap((word) => expandWord(word, shell)) : expandValue(value, shell);
  const before = append || index ? (variable(shell, name) ?? []) : [];
  const joined = append && !isArray && before.length > 0;
  assign(shell, name, joined ? before.map((text) => text + (values[0] ?? '')) : before.concat(values));
}
