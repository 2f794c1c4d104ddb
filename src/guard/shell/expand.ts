import { forEachChild, type ParameterExpansionPart, type SyntaxNode, type Word, type WordPart } from 'unbash';
import { UNKNOWN, UNSET } from './gaps.ts';
import { assign, countWork, deeper, type Shell, subshell, variable } from './state.ts';

// Marks where an unquoted expansion splits. No argument can hold it.
const SPLIT = '\0';

/** The arguments that a word may become. Wildcards stay as they are; the commands inside it are judged. */
export function expandWord(word: Word, shell: Shell): string[] {
  const texts = wordTexts(word, shell, true);
  const fields = texts.flatMap((text) => (text.includes(SPLIT) ? text.split(SPLIT).filter(Boolean) : text));
  countWork(shell, fields.length * 10);
  return fields;
}

/** The values that a word may have where the shell does not split it, as in an assignment. */
export function expandValue(word: Word, shell: Shell): string[] {
  return wordTexts(word, shell, false);
}

export function expandParts(parts: readonly WordPart[], shell: Shell, split: boolean): string[] {
  let texts = [''];
  for (const part of parts) {
    const endings = deeper(shell, () => expandPart(part, shell, split));
    texts = texts.flatMap((text) =>
      endings.map((ending) => {
        countWork(shell, 1 + ending.length + (endings.length > 1 ? text.length : 0));
        return text + ending;
      }),
    );
  }
  return texts;
}

function wordTexts(word: Word, shell: Shell, split: boolean): string[] {
  countWork(shell, word.parts ? 0 : word.value.length);
  const texts = word.parts ? expandParts(word.parts, shell, split) : [word.value];
  return /^[~{]/.test(word.text) ? texts.map((text) => expandTilde(text, shell)) : texts;
}

function expandTilde(text: string, shell: Shell): string {
  return text.replace(/^~([\w.+-]*)(?=\/|$)/, (_, user: string) => {
    const name = user === '' ? 'HOME' : user === '+' ? 'PWD' : 'OLDPWD';
    return /\w/.test(user) ? `${shell.scope.home}/../${user}` : (variable(shell, name)?.[0] ?? UNKNOWN);
  });
}

function expandPart(part: WordPart, shell: Shell, split: boolean): string[] {
  const fields = (texts: string[]): string[] =>
    split ? texts.map((text) => text.replace(/\s+/g, SPLIT) || SPLIT) : texts;
  switch (part.type) {
    case 'Literal':
    case 'SingleQuoted':
    case 'AnsiCQuoted':
      return [part.value];
    case 'DoubleQuoted':
    case 'LocaleString':
      return expandParts(part.parts, shell, false);
    case 'SimpleExpansion':
      return fields(variable(shell, part.text.slice(1)) ?? [UNSET]);
    case 'ParameterExpansion':
      return fields(expandParameter(part, shell));
    case 'CommandExpansion':
      return fields([part.script ? shell.shared.run.node(part.script, subshell(shell), UNKNOWN).trimEnd() : UNKNOWN]);
    case 'ProcessSubstitution': {
      const { files, run } = shell.shared;
      const output = part.script ? run.node(part.script, subshell(shell), UNKNOWN) : UNKNOWN;
      const path = `/dev/fd/${63 + files.size}`;
      files.set(path, output);
      return [path];
    }
    case 'BraceExpansion': {
      const inner = part.parts ? expandParts(part.parts, shell, split) : [part.text.slice(1, -1)];
      // One member stands for a whole range.
      return inner.flatMap((text) => text.replace(/^(-?\w+)\.\.-?\w[\w.]*$/, '$1').split(','));
    }
    default:
      judgeInside(part, shell);
      if (part.type === 'ArithmeticExpansion') return ['1'];
      if (part.type === 'ExtendedGlob') return part.operator === '!' ? ['*'] : part.pattern.split('|');
      return [part.text];
  }
}

function expandParameter(part: ParameterExpansionPart, shell: Shell): string[] {
  const { parameter, prefix, operation, index } = part;
  const all = variable(shell, parameter);
  const values = index && /^\d+$/.test(index.text) ? all?.slice(Number(index.text), Number(index.text) + 1) : all;
  if (index) expandValue(index, shell);
  if (operation?.type === 'Default') {
    const operand = expandValue(operation.operand, shell);
    const known = values?.filter((value) => value !== '' && value !== UNSET) ?? [];
    if (operation.operator.endsWith('+')) return known.length > 0 ? operand : [''];
    if (known.length > 0) return known;
    if (operation.operator.endsWith('=')) assign(shell, parameter, operand);
    return operation.operator.endsWith('?') ? [UNKNOWN] : operand;
  }
  if (operation?.type === 'Remove') {
    const [pattern = ''] = expandValue(operation.operand, shell);
    return values?.map((value) => trim(value, operation.operator, pattern)) ?? [UNSET];
  }
  if (operation) judgeInside(operation, shell);
  if (prefix === '#') return ['1'];
  return prefix || operation ? [UNKNOWN] : (values ?? [UNSET]);
}

/** `${path%/*}`, `${path##*.}` and their kin, for patterns of plain text with a star at the open end. */
function trim(value: string, operator: string, pattern: string): string {
  const fromEnd = operator.startsWith('%');
  const text = pattern.replace(fromEnd ? /\*$/ : /^\*/, '');
  if (/[*?[]/.test(text)) return UNKNOWN;
  const at = fromEnd === (operator.length === 1 || text === pattern) ? value.lastIndexOf(text) : value.indexOf(text);
  const anchored = fromEnd ? value.endsWith(text) : value.startsWith(text);
  if (at < 0 || (text === pattern && !anchored)) return value;
  return fromEnd ? value.slice(0, at) : value.slice((text === pattern ? 0 : at) + text.length);
}

function judgeInside(node: SyntaxNode, shell: Shell): void {
  forEachChild(node, (child) => shell.shared.run.node(child, shell, UNKNOWN));
}
