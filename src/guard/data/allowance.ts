import { parse } from 'unbash';
import { judge } from '../refusal.ts';
import { UNKNOWN } from '../shell/gaps.ts';
import { newShell, type Shell, typedWords } from '../shell/state.ts';

/** Whether the user has allowed the command that is being judged, or one that started it. */
export function isAllowed(shell: Shell): boolean {
  const { allow = [], allowRules = [] } = shell.scope;
  const { source, callers } = shell.shared;
  const covers = (pattern: string, ending: string): boolean => {
    if (pattern.trim() === source.trim()) return true;
    const words = wordsOf(pattern);
    if (words.length === 0) return false;
    const text = words.join('\0').replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
    const wanted = new RegExp(`^${ending === MORE_WORDS ? text : withWildcards(text)}${ending}`, 's');
    return callers.some((caller) => wanted.test(caller.join('\0')));
  };
  if (allow.some((command) => covers(command, MORE_WORDS))) return true;
  return allowRules
    .flatMap((rule) => /^Bash\((.+)\)$/s.exec(rule)?.[1]?.replace(/:\*$/, ' *') ?? [])
    .some((pattern) => covers(pattern, '$') && isSpecific(pattern, shell));
}

const MORE_WORDS = '(\0|$)';

/** As in Claude Code, `ls *` also matches a bare `ls`. */
function withWildcards(escaped: string): string {
  return escaped.replace(/\0\\\*$/, '(\0.*)?').replaceAll('\\*', '.*');
}

/** `dropdb *` spells the wipe out. Whoever wrote `docker *` was not thinking of one. */
function isSpecific(pattern: string, { scope, shared: { run } }: Shell): boolean {
  if (!pattern.includes('*')) return true;
  const spelled = pattern.replaceAll('*', '');
  const strict = newShell({ ...scope, allow: [], allowRules: [] }, run, spelled);
  return judge(() => run.script(spelled, strict, UNKNOWN))?.kind === 'data';
}

/** None for a chain or a pipeline, whose parts the user has not allowed singly. */
function wordsOf(text: string): string[] {
  const [only, ...more] = parse(text).commands;
  if (only?.command.type !== 'Command' || more.length > 0) return [];
  const feedsInput = only.command.redirects.some(({ operator }) => operator.startsWith('<'));
  return feedsInput ? [] : typedWords(only.command);
}
