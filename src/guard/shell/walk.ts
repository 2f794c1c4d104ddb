import { type AndOr, forEachChild, parse, type Statement, type SyntaxNode } from 'unbash';
import { entryAt } from '../paths.ts';
import { refuse } from '../refusal.ts';
import { expandValue, expandWord } from './expand.ts';
import { isPlain, shown, UNKNOWN } from './gaps.ts';
import { redirected, runSimpleCommand } from './simple-command.ts';
import { assign, countWork, deeper, type Shell, subshell, variable } from './state.ts';

/** Judges every command that `source` could run, and returns what it would print as far as that is known. */
export function walkScript(source: string, shell: Shell, stdin: string): string {
  // The parser's time grows faster than the number of these.
  countWork(shell, source.length + 1000 * (source.match(/[$<>]\(|<</g)?.length ?? 0));
  return walk(parse(source), shell, stdin);
}

export function walk(node: SyntaxNode, shell: Shell, stdin: string): string {
  return deeper(shell, () => visit(node, shell, stdin));
}

function visit(node: SyntaxNode, shell: Shell, stdin: string): string {
  switch (node.type) {
    case 'Script': {
      const [error] = node.errors ?? [];
      if (!error) return walkChildren(node, shell, stdin);
      return refuse(
        'unreadable',
        `This does not parse as Bash (${shown(error.message)}), so it cannot be checked. Fix the syntax, or split it into simpler commands.`,
      );
    }
    case 'Command':
      return runSimpleCommand(node, shell, stdin);
    case 'Statement':
      return walkStatement(node, shell, stdin);
    case 'Subshell':
      return walk(node.body, subshell(shell), stdin);
    case 'Pipeline': {
      const alone = node.commands.length === 1;
      return node.commands.reduce((input, stage) => walk(stage, alone ? shell : subshell(shell), input), stdin);
    }
    case 'AndOr':
      return walkAndOr(node, shell, stdin);
    case 'Redirected':
      return redirected(node.redirects, shell, stdin, (input) => walk(node.command, shell, input));
    case 'If':
      walk(node.clause, shell, stdin);
      return walkBranches([node.then, ...node.elif, node.else], shell, stdin);
    case 'Case':
      expandValue(node.word, shell);
      return walkBranches([...node.items, undefined], shell, stdin);
    case 'For':
    case 'Select': {
      const values = node.wordlist?.flatMap((word) => expandWord(word, shell)) ?? shell.positional;
      const rounds = (values.length > 0 ? values : [UNKNOWN]).map((value) => {
        assign(shell, node.name.value, [value]);
        return walk(node.body, shell, stdin);
      });
      return rounds.join('');
    }
    case 'Function':
      shell.shared.functions.set(node.name.value, node.body);
      return '';
    case 'Word':
      expandValue(node, shell);
      return '';
    default:
      return walkChildren(node, shell, stdin);
  }
}

function walkChildren(node: SyntaxNode, shell: Shell, stdin: string): string {
  let output = '';
  forEachChild(node, (child) => {
    output += walk(child, shell, stdin);
  });
  return output;
}

/** `cd missing; rm -rf *` deletes where it started. A later `cd` is trusted: what ran before may make the folder. */
function walkStatement({ command, background }: Statement, shell: Shell, stdin: string): string {
  const start = shell.cwd;
  shell.shared.lastRead = undefined;
  const output = walk(command, background ? subshell(shell) : shell, stdin);
  const uncheckedCd = command.type === 'Command' && shell.shared.commands === 1 && shell.cwd !== start;
  if (uncheckedCd && isPlain(shell.cwd) && entryAt(start) && !entryAt(shell.cwd)) shell.cwd = start;
  return output;
}

/** Commands are taken to succeed, so what follows `||` is only a possibility. */
function walkAndOr({ commands, operators }: AndOr, shell: Shell, stdin: string): string {
  const outputs = commands.map((command, index) =>
    operators[index - 1] === '||' ? walkBranches([command, undefined], shell, stdin) : walk(command, shell, stdin),
  );
  return outputs.join('');
}

/** Walks each branch from the same start. Afterwards a variable may hold what any of them left in it. */
function walkBranches(branches: (SyntaxNode | undefined)[], shell: Shell, stdin: string): string {
  const ends = branches.map(() => subshell(shell));
  const outputs = branches.map((branch, index) => (branch ? walk(branch, ends[index] ?? shell, stdin) : ''));
  for (const name of new Set(ends.flatMap((end) => [...end.variables.keys()]))) {
    const values = ends.flatMap((end) => variable(end, name) ?? []);
    countWork(shell, 10 * (ends.length + values.length));
    shell.variables.set(name, [...new Set(values)]);
  }
  shell.cwd = ends.find((end) => end.cwd !== shell.cwd)?.cwd ?? shell.cwd;
  return outputs.join('');
}
